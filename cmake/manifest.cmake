# steps.json: what the stages declared, in course order, for the grader and for ./course.

# Sets `out` to a JSON array of the remaining arguments, as strings.
function(warpwise_json_array out)
  list(TRANSFORM ARGN REPLACE "([\\\"])" "\\\\\\1")
  list(TRANSFORM ARGN REPLACE "(.+)" "\"\\1\"")
  list(JOIN ARGN ", " items)
  set(${out} "[${items}]" PARENT_SCOPE)
endfunction()

# Sets `out` to a JSON object. TEXT and JSON each take pairs of a key and its value.
function(warpwise_json_object out)
  set(object "{}")
  set(next 1)
  while(next LESS ARGC)
    set(key "${ARGV${next}}")
    math(EXPR next "${next} + 1")
    if(key MATCHES "^(TEXT|JSON)$")
      set(quoting ${key})
      continue()
    endif()
    set(value "${ARGV${next}}")
    math(EXPR next "${next} + 1")
    if(quoting MATCHES "^TEXT$")
      string(REGEX REPLACE "([\\\"])" "\\\\\\1" value "${value}")
      set(value "\"${value}\"")
    endif()
    string(JSON object SET "${object}" ${key} "${value}")
  endwhile()
  set(${out} "${object}" PARENT_SCOPE)
endfunction()

# Appends a JSON object to one of the manifest's arrays: stages, topics or steps.
function(warpwise_manifest_append array object)
  set_property(GLOBAL APPEND_STRING PROPERTY warpwise_${array} ",${object}")
endfunction()

function(warpwise_write_manifest)
  foreach(array stages topics steps)
    get_property(items GLOBAL PROPERTY warpwise_${array})
    string(REGEX REPLACE "^," "" ${array} "${items}")
  endforeach()

  if(WARPWISE_SIMULATOR)
    warpwise_json_object(simulator TEXT library "${WARPWISE_SIMULATOR}" target "")
  else()
    warpwise_json_object(simulator TEXT library "$<TARGET_FILE:warpsim>" target warpsim)
  endif()

  foreach(array lacks unbuildable)
    get_property(items GLOBAL PROPERTY warpwise_${array})
    list(REMOVE_DUPLICATES items)
    warpwise_json_array(${array} ${items})
  endforeach()

  warpwise_json_object(manifest
    TEXT root "${PROJECT_SOURCE_DIR}" build "${PROJECT_BINARY_DIR}" cmake "${CMAKE_COMMAND}"
         nvcc "${CMAKE_CUDA_COMPILER}" cxx "${CMAKE_CXX_COMPILER}" objcopy "${CMAKE_OBJCOPY}"
         nm "${CMAKE_NM}" host_compiler "${CMAKE_CUDA_HOST_COMPILER}" gpu_architecture ${warpwise_gpu}
         cuda_library_dir "${CUDAToolkit_LIBRARY_DIR}" cudart "${CUDA_cudart_LIBRARY}"
         cuda_version ${CMAKE_CUDA_COMPILER_VERSION} check_support "$<TARGET_FILE:warpwise_check>"
    JSON version 1 simulator "${simulator}" lacks "${lacks}" unbuildable "${unbuildable}"
         stages "[${stages}]" topics "[${topics}]" steps "[${steps}]")
  file(GENERATE OUTPUT "${PROJECT_BINARY_DIR}/steps.json" CONTENT "${manifest}\n")
endfunction()
