# The simulator's own tests. Each folder here that has a CMakeLists.txt is one suite.
if(NOT TARGET doctest::doctest)
  find_package(doctest REQUIRED)
endif()

# What a test needs in its environment to run on the simulator. The loader splits LD_PRELOAD at
# spaces, so the library is named bare.
set(preload libwarpsim.so)
if(WARPSIM_SANITIZE)
  execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=libasan.so
                  OUTPUT_VARIABLE asan OUTPUT_STRIP_TRAILING_WHITESPACE)
  set(preload "${asan}:${preload}")
endif()
set(WARPSIM_TEST_ENVIRONMENT
  "LD_PRELOAD=${preload}"
  "LD_LIBRARY_PATH=$<TARGET_FILE_DIR:warpsim>:${CUDAToolkit_LIBRARY_DIR}"
  # The simulator has its own handler for bad accesses, and the tests leak on purpose.
  "ASAN_OPTIONS=handle_segv=0:detect_leaks=0")

# Under conda, the toolkit's module finds a link to nvcc from which nvcc cannot find its headers.
file(REAL_PATH "${CUDAToolkit_NVCC_EXECUTABLE}" WARPSIM_NVCC)
if(CMAKE_CUDA_HOST_COMPILER)
  list(APPEND WARPSIM_NVCC -ccbin "${CMAKE_CUDA_HOST_COMPILER}")
endif()

# How nvcc builds a program for the simulator. With DWARF 5, some addr2lines name the wrong file.
set(WARPSIM_NVCC_FLAGS -std=c++17 -g -Xcompiler -gdwarf-4 -lineinfo -cudart shared
  -Xfatbin -compress=false
  -gencode arch=compute_80,code=compute_80 -gencode arch=compute_80,code=sm_80)

find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)
add_test(NAME simulator/layers
  COMMAND Python3::Interpreter -B -m pytest -q -p no:cacheprovider
          ${CMAKE_CURRENT_SOURCE_DIR}/test_layers.py)
set_tests_properties(simulator/layers PROPERTIES LABELS simulator)

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite IN LISTS suites)
  cmake_path(GET suite PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
