# Reading and writing users' files. No step is compiled with any of this.
warpwise_header_library(zlib zlib.h zlib1g-dev
  https://github.com/madler/zlib/archive/refs/tags/v1.3.1.tar.gz . OPTIONAL)
warpwise_header_library(stb stb_image.h libstb-dev
  https://github.com/nothings/stb/archive/f75e8d1cad7d90d72ef7a4661f1b994ef78b4e31.tar.gz . OPTIONAL)
find_library(WARPWISE_ZLIB NAMES libz.so.1 z)  # Every Linux has it, if not its header.

# Without one of these a target still builds, and says what to install when it is needed.
function(_warpwise_use_if_found target name)
  if(TARGET ${name}::${name})
    string(TOUPPER ${name} upper)
    target_compile_definitions(${target} PRIVATE WARPWISE_HAS_${upper})
    target_link_libraries(${target} PRIVATE ${name}::${name} ${ARGN})
  endif()
endfunction()

add_library(warpwise_files STATIC EXCLUDE_FROM_ALL files.cpp idx.cpp options.cpp tensors.cpp)
target_link_libraries(warpwise_files PUBLIC warpwise_support PRIVATE nlohmann_json::nlohmann_json)
target_compile_definitions(warpwise_files PRIVATE "WARPWISE_ROOT=\"${PROJECT_SOURCE_DIR}\""
  "WARPWISE_RECEIPTS=\"${PROJECT_BINARY_DIR}/written\"")
if(WARPWISE_ZLIB)
  _warpwise_use_if_found(warpwise_files zlib ${WARPWISE_ZLIB})
endif()

add_library(warpwise_pictures STATIC EXCLUDE_FROM_ALL pictures.cpp)
target_link_libraries(warpwise_pictures PUBLIC warpwise_files)
target_compile_options(warpwise_pictures PRIVATE -Og)
_warpwise_use_if_found(warpwise_pictures stb)

add_library(warpwise_app STATIC EXCLUDE_FROM_ALL app.cpp)
target_link_libraries(warpwise_app PUBLIC warpwise_pictures CUDA::cudart ${CMAKE_DL_LIBS})
# CMake asks nvcc for this folder itself, but cuts the answer at a space.
target_link_directories(warpwise_app INTERFACE "${CUDAToolkit_LIBRARY_DIR}")

# libcsv is more than a header: its archive lies near that, or else we have its source.
warpwise_header_library(libcsv csv.h libcsv-dev
  https://github.com/rgamble/libcsv/archive/b1d5212831842ee5869d99bc208a21837e4037d5.tar.gz . OPTIONAL)
FetchContent_GetProperties(libcsv)
if(libcsv_POPULATED)
  enable_language(C)
  add_library(libcsv STATIC EXCLUDE_FROM_ALL "${libcsv_SOURCE_DIR}/libcsv.c")
  set(WARPWISE_LIBCSV libcsv)
elseif(libcsv_INCLUDE_DIR)
  find_library(WARPWISE_LIBCSV NAMES libcsv.a csv
    HINTS "${libcsv_INCLUDE_DIR}/../lib" PATH_SUFFIXES ${CMAKE_LIBRARY_ARCHITECTURE})
endif()

add_library(warpwise_csv STATIC EXCLUDE_FROM_ALL csv.cpp csv_rows.cpp)
target_link_libraries(warpwise_csv PUBLIC warpwise_files)
target_compile_options(warpwise_csv PRIVATE -O1)
if(WARPWISE_LIBCSV)
  _warpwise_use_if_found(warpwise_csv libcsv ${WARPWISE_LIBCSV})
endif()
