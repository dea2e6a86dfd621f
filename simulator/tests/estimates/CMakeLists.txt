# The tests of estimates. They need ptxas and nvdisasm on the PATH.
add_executable(sass_test sass_test.cpp)
target_link_libraries(sass_test PRIVATE warpsim_engine doctest::doctest)
set_source_files_properties(sass_test.cpp PROPERTIES COMPILE_OPTIONS -O0)
add_test(NAME simulator/estimates/sass COMMAND sass_test)

# PTX is all that these need: the simulator assembles it for each profile.
set(nvcc ${WARPSIM_NVCC} -std=c++17 -O2 -lineinfo -cudart shared -Xfatbin -compress=false
  -gencode arch=compute_90,code=compute_90)
add_custom_command(OUTPUT scenes.o DEPENDS scenes.cu VERBATIM
  COMMAND ${nvcc} -c ${CMAKE_CURRENT_SOURCE_DIR}/scenes.cu -o scenes.o)
add_executable(scenes ${CMAKE_CURRENT_BINARY_DIR}/scenes.o)
set_target_properties(scenes PROPERTIES
  LINKER_LANGUAGE CXX RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(scenes PRIVATE CUDA::cudart CUDA::cublas)

file(GLOB sources CONFIGURE_DEPENDS ../timing/*.cu)
file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/timing)
set(programs "")
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  add_custom_command(OUTPUT timing/${name} DEPENDS ${source} ../timing/timed.cuh VERBATIM
    COMMAND ${nvcc} ${source} -o timing/${name})
  list(APPEND programs timing/${name})
endforeach()
add_custom_target(timing_programs ALL DEPENDS ${programs})

foreach(name scenes accuracy)
  add_test(NAME simulator/estimates/${name}
    COMMAND Python3::Interpreter -B -m pytest -q -p no:cacheprovider
            ${CMAKE_CURRENT_SOURCE_DIR}/test_${name}.py)
endforeach()
list(TRANSFORM WARPSIM_TEST_ENVIRONMENT PREPEND "FOR_PROGRAM_" OUTPUT_VARIABLE environment)
set_tests_properties(simulator/estimates/scenes PROPERTIES ENVIRONMENT "${environment}")
set_tests_properties(simulator/estimates/accuracy PROPERTIES PROCESSORS 2 ENVIRONMENT
  "SIMULATOR=$<TARGET_FILE_DIR:warpsim>;LD_LIBRARY_PATH=${CUDAToolkit_LIBRARY_DIR}")
set_tests_properties(simulator/estimates/sass simulator/estimates/scenes simulator/estimates/accuracy
  PROPERTIES LABELS simulator)
