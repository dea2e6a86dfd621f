# Whole programs, run on the simulator as a user's would be. test_programs.py says what is expected.
find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)

set(programs "")
macro(add_program source suffix)
  string(REGEX REPLACE "\\.cu$" "${suffix}" program ${source})
  cmake_path(GET program PARENT_PATH folder)
  file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/${folder})
  set(arch 80)
  if(${source} MATCHES "clusters")
    set(arch 90)
  elseif(${source} MATCHES "^hopper/")
    set(arch 90a)
  endif()
  add_custom_command(OUTPUT ${program} DEPENDS ${source} cases/cases.cuh hopper/hopper.cuh VERBATIM
    COMMAND ${WARPSIM_NVCC} -w -std=c++17 -g -Xcompiler -gdwarf-4 -cudart shared
            -Xfatbin -compress=false -gencode arch=compute_${arch},code=compute_${arch} ${ARGN}
            ${CMAKE_CURRENT_SOURCE_DIR}/${source} -o ${program})
  list(APPEND programs ${program})
endmacro()

file(GLOB sources RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS */*.cu)
foreach(source IN LISTS sources)
  set(options -lineinfo)
  if(source MATCHES "^builtins/limits")  # it needs the assembler's frame sizes
    list(APPEND options -gencode arch=compute_80,code=sm_80)
  endif()
  add_program(${source} "" ${options})
  if(source MATCHES "^mistakes/")
    add_program(${source} .fixed -lineinfo -DFIXED)
  elseif(source MATCHES "^cases/|^right/language|^hopper/asynchronous")
    add_program(${source} .debug -G)
  endif()
endforeach()
add_custom_target(warpsim_test_programs ALL DEPENDS ${programs})

# Python itself must not have the simulator preloaded, so it is only told the environment.
list(TRANSFORM WARPSIM_TEST_ENVIRONMENT PREPEND "FOR_PROGRAM_" OUTPUT_VARIABLE environment)
add_test(NAME simulator/programs
  COMMAND Python3::Interpreter -m pytest -q -p no:cacheprovider
          ${CMAKE_CURRENT_SOURCE_DIR}/test_programs.py)
set_tests_properties(simulator/programs PROPERTIES
  LABELS simulator ENVIRONMENT "${environment};PYTHONDONTWRITEBYTECODE=1")
