add_executable(tools_tests
  check_includes_test.cpp cores_test.cpp junit_test.cpp launch_test.cpp props_test.cpp
  summarize_test.cpp)
target_link_libraries(tools_tests PRIVATE midden_launch Boost::headers GTest::gtest_main)
target_compile_definitions(tools_tests PRIVATE
  MIDDEN_BIN_DIR="${MIDDEN_BIN_DIR}" MIDDEN_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_compile_options(tools_tests PRIVATE -O0 -g1)
add_dependencies(tools_tests midden-bench midden-fuzz midden-props midden-prove midden-repro)
gtest_discover_tests(tools_tests DISCOVERY_MODE PRE_TEST)

add_test(NAME clusterfuzzlite COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/clusterfuzzlite.sh
  ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_BINARY_DIR}/clusterfuzzlite)
# The launcher is a list, whose semicolons must not part one variable from the next.
string(REPLACE ";" "\\;" launcher "${CMAKE_CXX_COMPILER_LAUNCHER}")
set_property(TEST clusterfuzzlite PROPERTY ENVIRONMENT
  "CXX=${CMAKE_CXX_COMPILER}" "CMAKE_CXX_COMPILER_LAUNCHER=${launcher}")
