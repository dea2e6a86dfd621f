# warpsim: a stand-in for the CUDA runtime library that runs kernels on the CPU.
# It builds by itself too: cmake -S simulator -B build-sim -DWARPWISE_SELFTEST=ON
cmake_minimum_required(VERSION 3.22)
project(warpsim LANGUAGES CXX)

option(WARPSIM_SANITIZE "Build the simulator with AddressSanitizer and UBSan" OFF)

find_package(CUDAToolkit REQUIRED)
find_package(Threads REQUIRED)

add_library(warpsim_options INTERFACE)
target_include_directories(warpsim_options INTERFACE . include)
target_compile_features(warpsim_options INTERFACE cxx_std_17)
# Contraction would change the bits of a simulated multiply and add.
target_compile_options(warpsim_options INTERFACE
  -O2 -Wall -Wextra -fno-strict-aliasing -ffp-contract=off -fno-math-errno
  -fvisibility=hidden)
# A loop that GCC turns into memcpy stores half vectors, and the next whole one read from it stalls.
target_compile_options(warpsim_options INTERFACE $<$<CXX_COMPILER_ID:GNU>:-ftree-vectorize
  -fvect-cost-model=dynamic -fno-tree-loop-distribute-patterns>)
if(WARPSIM_SANITIZE)
  target_compile_options(warpsim_options INTERFACE
    -O1 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all)
  target_link_options(warpsim_options INTERFACE -fsanitize=address,undefined)
endif()

# Not -march=native: a cluster's login node builds for compute nodes of another age.
include(CheckCXXSourceRuns)
check_cxx_source_runs(
  "int main() { return !(__builtin_cpu_supports(\"avx2\") && __builtin_cpu_supports(\"fma\")); }"
  WARPSIM_HAS_AVX2)
if(WARPSIM_HAS_AVX2)
  target_compile_options(warpsim_options INTERFACE -mavx2 -mfma -mbmi -mbmi2 -mpopcnt -mf16c)
endif()

include(unity.cmake)

# Some of the library's sources, compiled at one level of optimisation. Where little time is spent,
# the level is low, for a short first build.
function(warpsim_add_part name level)
  add_library(${name} OBJECT ${ARGN})
  add_library(${name}_level INTERFACE)
  target_compile_options(${name}_level INTERFACE $<$<NOT:$<BOOL:${WARPSIM_SANITIZE}>>:${level}>)
  target_link_libraries(${name} PRIVATE warpsim_options ${name}_level)
  set_target_properties(${name} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  warpsim_compile_by_folder(${name})
endfunction()

# The machine and its observers, which need nothing of CUDA.
file(GLOB reader_sources CONFIGURE_DEPENDS ptx/*.cpp decode/*.cpp)
file(GLOB_RECURSE machine_sources CONFIGURE_DEPENDS
  decode/arithmetic/*.cpp machine/*.cpp observers/*.cpp device/occupancy.cpp)
warpsim_add_part(warpsim_reader -O1 ${reader_sources})
warpsim_add_part(warpsim_machine -O2 ${machine_sources})
add_library(warpsim_engine STATIC
  $<TARGET_OBJECTS:warpsim_reader> $<TARGET_OBJECTS:warpsim_machine>)
target_link_libraries(warpsim_engine PUBLIC warpsim_options Threads::Threads)

if(NOT TARGET nlohmann_json::nlohmann_json)
  find_package(nlohmann_json REQUIRED)
endif()
include(unsupported.cmake)
include(device/profiles.cmake)

# The library that a program loads in place of the CUDA runtime.
file(GLOB_RECURSE runtime_sources CONFIGURE_DEPENDS report/*.cpp runtime/*.cpp device/profile.cpp)
set(patterns libraries/matrix.cpp)
if(TARGET CUDA::cublas)
  list(APPEND patterns libraries/blas*.cpp)
endif()
if(TARGET CUDA::curand)
  list(APPEND patterns libraries/rand.cpp)
endif()
file(GLOB library_sources CONFIGURE_DEPENDS ${patterns})
warpsim_add_part(warpsim_runtime -Og ${runtime_sources})
warpsim_add_part(warpsim_libraries -O2 ${library_sources})
foreach(part warpsim_runtime warpsim_libraries)
  target_include_directories(${part} PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
  target_include_directories(${part} SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
  target_link_libraries(${part} PRIVATE nlohmann_json::nlohmann_json)
endforeach()

add_library(warpsim SHARED $<TARGET_OBJECTS:warpsim_runtime> $<TARGET_OBJECTS:warpsim_libraries>)
target_link_libraries(warpsim PRIVATE warpsim_engine Threads::Threads ${CMAKE_DL_LIBS})
target_link_options(warpsim PRIVATE LINKER:-Bsymbolic-functions LINKER:-z,defs)

if(WARPWISE_SELFTEST)
  enable_testing()
  add_subdirectory(tests)
endif()
