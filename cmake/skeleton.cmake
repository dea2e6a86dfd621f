# Derives a step's skeleton from its solution:
#
#   cmake -P cmake/skeleton.cmake SOLUTION.cu [SKELETON.cu]
#   cmake -DANSWER=FILE.cu -P cmake/skeleton.cmake SOLUTION.cu
#
# The second says whether the file is that skeleton, "untouched", or is "started".
#
# A region opens with "// TODO:" and closes with "// END". The skeleton keeps the TODO's comment
# and the code on the "// START WITH:" lines after it, and drops the rest of the region.
cmake_minimum_required(VERSION 3.22)

set(solution "${CMAKE_ARGV3}")
if(DEFINED ANSWER)
  set(solution "${CMAKE_ARGV4}")
endif()
if(NOT EXISTS "${solution}" OR IS_DIRECTORY "${solution}")
  message(FATAL_ERROR "There is no solution file '${solution}'.\n"
                      "usage: cmake -P cmake/skeleton.cmake SOLUTION.cu [SKELETON.cu]")
endif()

# Source text is full of semicolons and brackets, so it is cut line by line, never made a list.
file(READ "${solution}" rest)
string(REPLACE "\r" "" rest "${rest}")
set(skeleton "")
set(place outside)  # then todo, then answer
set(number 0)
# A withheld solution is this line and then the skeleton.
if(rest MATCHES "^#error Your teacher has withheld this solution\\.\n(.*)")
  set(skeleton "${CMAKE_MATCH_1}")
  set(rest "")
  set(opened 1)
endif()
while(NOT rest STREQUAL "")
  string(REGEX MATCH "^[^\n]+\n?|^\n" line "${rest}")
  string(LENGTH "${line}" length)
  string(SUBSTRING "${rest}" ${length} -1 rest)
  math(EXPR number "${number} + 1")

  if(line MATCHES "^[ \t]*// TODO:")
    if(NOT place STREQUAL "outside")
      message(FATAL_ERROR "${solution}:${number}: the TODO of line ${opened} has no // END")
    endif()
    set(place todo)
    set(opened ${number})
    string(APPEND skeleton "${line}")
  elseif(place STREQUAL "outside")
    if(line MATCHES "^[ \t]*// (END[ \t\n]*$|START WITH:)")
      message(FATAL_ERROR "${solution}:${number}: a marker with no // TODO: before it")
    endif()
    string(APPEND skeleton "${line}")
  elseif(line MATCHES "^[ \t]*// END[ \t\n]*$")
    set(place outside)
  elseif(line MATCHES "^([ \t]*)// START WITH: ?([^\n]*)")
    set(place answer)
    if(NOT CMAKE_MATCH_2 STREQUAL "")
      string(APPEND skeleton "${CMAKE_MATCH_1}${CMAKE_MATCH_2}\n")
    endif()
  elseif(place STREQUAL "todo" AND line MATCHES "^[ \t]*//")
    string(APPEND skeleton "${line}")
  else()
    set(place answer)
  endif()
endwhile()

if(NOT DEFINED opened)
  message(FATAL_ERROR "${solution} has no // TODO:, so its skeleton would be the answer")
elseif(NOT place STREQUAL "outside")
  message(FATAL_ERROR "${solution}:${opened}: this TODO has no // END")
elseif(DEFINED ANSWER)
  # Editors change white space, and some add a byte order mark.
  string(ASCII 239 187 191 mark)
  file(READ "${ANSWER}" answer)
  string(REGEX REPLACE "^${mark}|[ \t\r\n]+" "" answer "${answer}")
  string(REGEX REPLACE "[ \t\r\n]+" "" skeleton "${skeleton}")
  if(answer STREQUAL skeleton)
    message(STATUS untouched)
  else()
    message(STATUS started)
  endif()
elseif(CMAKE_ARGC GREATER 4)
  file(WRITE "${CMAKE_ARGV4}" "${skeleton}")
else()
  execute_process(COMMAND "${CMAKE_COMMAND}" -E echo_append "${skeleton}")
endif()
