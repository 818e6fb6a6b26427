add_executable(lox_tests lox_test.cpp)
target_link_libraries(lox_tests PRIVATE midden_lox_checked GTest::gtest_main)
target_compile_definitions(lox_tests PRIVATE LOX_PROGRAMS_DIR="${CMAKE_CURRENT_SOURCE_DIR}/programs")
target_compile_options(lox_tests PRIVATE -O0 -g1)
target_compile_options(midden_lox_checked PRIVATE -O0 -g1)
gtest_discover_tests(lox_tests NO_PRETTY_VALUES DISCOVERY_MODE PRE_TEST)

add_test(NAME Lox.TheToolRunsAFile COMMAND midden-lox ${CMAKE_CURRENT_SOURCE_DIR}/programs/trees.lox)
set_tests_properties(Lox.TheToolRunsAFile PROPERTIES PASS_REGULAR_EXPRESSION "^1260\n255\n$")
add_test(NAME Lox.TheToolNamesAMissingFile COMMAND midden-lox missing.lox)
set_tests_properties(Lox.TheToolNamesAMissingFile PROPERTIES
  PASS_REGULAR_EXPRESSION "cannot read missing.lox: No such file")
