# The runtime's tests. On a GPU: runtime_test -tse=simulator,sticky && runtime_test -ts=sticky
find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)

set(doctest_folders $<TARGET_PROPERTY:doctest::doctest,INTERFACE_INCLUDE_DIRECTORIES>)
# Lines are all that a report needs, and addr2line reads them much sooner without the rest.
list(REMOVE_ITEM WARPSIM_NVCC_FLAGS -g)
list(APPEND WARPSIM_NVCC_FLAGS -Xcompiler -g1)

# As one unit, since most of nvcc's time goes on the headers.
file(GLOB cases CONFIGURE_DEPENDS *_test.cu)
add_custom_command(OUTPUT cases.o VERBATIM
  DEPENDS cases.cu ${cases} support.cuh ../../include/warpsim/warpsim.h
  COMMAND ${WARPSIM_NVCC} ${WARPSIM_NVCC_FLAGS}
          -I ${CMAKE_CURRENT_SOURCE_DIR}/../../include -I ${doctest_folders}
          -c ${CMAKE_CURRENT_SOURCE_DIR}/cases.cu -o cases.o)

add_executable(runtime_test main.cpp ${CMAKE_CURRENT_BINARY_DIR}/cases.o)
target_link_libraries(runtime_test PRIVATE
  doctest::doctest CUDA::cudart CUDA::cublas CUDA::curand Threads::Threads ${CMAKE_DL_LIBS})
add_dependencies(runtime_test warpsim)
add_test(NAME simulator/runtime/api COMMAND runtime_test)
set_tests_properties(simulator/runtime/api PROPERTIES
  LABELS simulator ENVIRONMENT "${WARPSIM_TEST_ENVIRONMENT}")

add_custom_command(OUTPUT endings DEPENDS endings.cu VERBATIM
  COMMAND ${WARPSIM_NVCC} ${WARPSIM_NVCC_FLAGS} --default-stream per-thread
          ${CMAKE_CURRENT_SOURCE_DIR}/endings.cu -o endings)
file(GLOB questions CONFIGURE_DEPENDS answers/*.cuh)
add_custom_command(OUTPUT answers.o DEPENDS answers/main.cu ${questions} VERBATIM
  COMMAND ${WARPSIM_NVCC} ${WARPSIM_NVCC_FLAGS}
          -c ${CMAKE_CURRENT_SOURCE_DIR}/answers/main.cu -o answers.o)
add_executable(answers ${CMAKE_CURRENT_BINARY_DIR}/answers.o)
set_target_properties(answers PROPERTIES
  LINKER_LANGUAGE CXX RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(answers PRIVATE CUDA::cudart CUDA::cublas CUDA::curand Threads::Threads)
add_custom_target(runtime_endings ALL DEPENDS endings)
# Python itself must not have the simulator preloaded, so it is only told the environment.
list(TRANSFORM WARPSIM_TEST_ENVIRONMENT PREPEND "FOR_PROGRAM_" OUTPUT_VARIABLE environment)
foreach(name answers endings)
  add_test(NAME simulator/runtime/${name}
    COMMAND Python3::Interpreter -m pytest -q -p no:cacheprovider
            ${CMAKE_CURRENT_SOURCE_DIR}/test_${name}.py)
  set_tests_properties(simulator/runtime/${name} PROPERTIES
    LABELS simulator ENVIRONMENT "${environment};PYTHONDONTWRITEBYTECODE=1")
endforeach()
