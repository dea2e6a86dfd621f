# Tests that need no CUDA: the parser's, the machine's, the race check's, and a short fuzz.
set(specimen ${CMAKE_CURRENT_SOURCE_DIR}/specimen.ptx)

add_library(ptx_test_support OBJECT exercise.cpp mutation.cpp)
target_link_libraries(ptx_test_support PUBLIC warpsim_engine)

add_executable(ptx_test parser_test.cpp machine_test.cpp races_test.cpp)
target_link_libraries(ptx_test PRIVATE ptx_test_support doctest::doctest)
target_compile_definitions(ptx_test PRIVATE SPECIMEN="${specimen}")
set_source_files_properties(parser_test.cpp machine_test.cpp races_test.cpp PROPERTIES COMPILE_OPTIONS -O0)

add_executable(ptx_fuzz fuzz.cpp)
target_link_libraries(ptx_fuzz PRIVATE ptx_test_support)

add_test(NAME simulator/ptx/unit COMMAND ptx_test)
add_test(NAME simulator/ptx/fuzz COMMAND ptx_fuzz 0 3000 ${specimen})
set_tests_properties(simulator/ptx/unit simulator/ptx/fuzz PROPERTIES LABELS simulator)
