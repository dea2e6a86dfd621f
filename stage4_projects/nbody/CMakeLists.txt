warpwise_topic("Project: N-body simulation")
warpwise_app(app/app.cpp app/units.cpp app/energy.cu)
target_link_libraries(${topic_target}.app PUBLIC warpwise_csv)
warpwise_step(1_direct "The direct sum")
warpwise_step(2_tiled "Tiles in shared memory")
warpwise_step(3_leapfrog "The leapfrog integrator" APP)
warpwise_step(4_fast "Fewer instructions, more warps" APP)
warpwise_benchmark(SOURCES app/energy.cu)

# The simulator needs the program's own kernel as PTX, like the step's.
set_source_files_properties(app/energy.cu PROPERTIES COMPILE_OPTIONS -Xfatbin=-compress=false)
set_target_properties(${topic_target}.app PROPERTIES
  CUDA_ARCHITECTURES "80-virtual;${warpwise_gpu}-real")
