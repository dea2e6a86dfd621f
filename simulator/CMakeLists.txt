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
  -fvisibility=hidden $<$<CXX_COMPILER_ID:GNU>:-ftree-vectorize -fvect-cost-model=dynamic>)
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

# The machine and its observers, which need nothing of CUDA.
file(GLOB_RECURSE engine_sources CONFIGURE_DEPENDS
  ptx/*.cpp decode/*.cpp machine/*.cpp observers/*.cpp)
list(FILTER engine_sources EXCLUDE REGEX /machine/memory/[^/]*$)
add_library(warpsim_engine STATIC ${engine_sources})
target_link_libraries(warpsim_engine PUBLIC warpsim_options Threads::Threads)
set_target_properties(warpsim_engine PROPERTIES POSITION_INDEPENDENT_CODE ON)

if(NOT TARGET nlohmann_json::nlohmann_json)
  find_package(nlohmann_json REQUIRED)
endif()
include(unsupported.cmake)
include(device/profiles.cmake)

# The library that a program loads in place of the CUDA runtime.
set(patterns machine/memory/*.cpp report/*.cpp runtime/*.cpp device/*.cpp libraries/matrix.cpp)
if(TARGET CUDA::cublas)
  list(APPEND patterns libraries/blas*.cpp)
endif()
if(TARGET CUDA::curand)
  list(APPEND patterns libraries/rand.cpp)
endif()
file(GLOB_RECURSE runtime_sources CONFIGURE_DEPENDS ${patterns})
add_library(warpsim_runtime OBJECT ${runtime_sources})
target_include_directories(warpsim_runtime PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_include_directories(warpsim_runtime SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
target_link_libraries(warpsim_runtime PRIVATE warpsim_options nlohmann_json::nlohmann_json)
set_target_properties(warpsim_runtime PROPERTIES POSITION_INDEPENDENT_CODE ON)
# Little time is spent in most of these, so they are built for a short first build.
add_library(warpsim_cold INTERFACE)
target_compile_options(warpsim_cold INTERFACE -Og)
target_link_libraries(warpsim_runtime PRIVATE warpsim_cold)
file(GLOB hot_sources CONFIGURE_DEPENDS machine/memory/*.cpp libraries/*.cpp)
set_source_files_properties(${hot_sources} PROPERTIES COMPILE_OPTIONS -O2)

include(unity.cmake)
warpsim_compile_by_folder(warpsim_engine)
warpsim_compile_by_folder(warpsim_runtime)

add_library(warpsim SHARED $<TARGET_OBJECTS:warpsim_runtime>)
target_link_libraries(warpsim PRIVATE warpsim_engine Threads::Threads ${CMAKE_DL_LIBS})
target_link_options(warpsim PRIVATE LINKER:-Bsymbolic-functions LINKER:-z,defs)

if(WARPWISE_SELFTEST)
  enable_testing()
  add_subdirectory(tests)
endif()
