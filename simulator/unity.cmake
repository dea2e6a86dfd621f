# Most of a file's compile time goes on the standard headers, so compiling each folder as one unit
# shortens a student's first wait.
option(WARPSIM_UNITY "Compile each folder as one unit" ON)

# Each of these has a file-local name that a neighbour has too, or must be an object of its own.
set_source_files_properties(
  decode/arithmetic/compare.cpp decode/arithmetic/floating.cpp
  decode/arithmetic/half.cpp decode/arithmetic/video.cpp
  machine/isa/matrix/quad_pairs.cpp machine/isa/matrix/transfer.cpp machine/memory/memory.cpp
  runtime/api/unsupported.cpp runtime/kernels/fat_binary.cpp libraries/rand.cpp
  PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

function(warpsim_compile_by_folder target)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH folder)
    # The checks call each other for every request, so their folders are one unit.
    string(REGEX REPLACE "/observers/checks/[a-z]+$" "/observers/checks" folder "${folder}")
    # These are too small to be worth the standard headers' time each.
    string(REGEX REPLACE "/runtime/(base|work|graphs|streams|buffers|host)$" "/runtime"
           folder "${folder}")
    cmake_path(GET folder FILENAME group)
    set_source_files_properties("${source}" PROPERTIES UNITY_GROUP ${group})
  endforeach()
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${WARPSIM_UNITY} UNITY_BUILD_MODE GROUP)
endfunction()
