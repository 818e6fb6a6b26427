# The real fuzz targets and runner, around a stand-in for the collector that fails on demand.
set(flawed_dir ${CMAKE_CURRENT_BINARY_DIR}/flawed)
add_library(midden_flawed_runner STATIC flawed_runner.cpp)
target_link_libraries(midden_flawed_runner PUBLIC midden_scenario midden_flavour_checked)
target_compile_options(midden_flawed_runner PRIVATE ${MIDDEN_COVERAGE_OPTIONS})
midden_add_fuzz_target(flawed-fuzz-midgc midgc ${flawed_dir} midden_flawed_runner)
midden_add_runner(flawed-runner-checked checked ${flawed_dir} midden_flawed_runner)

add_executable(fuzz_tests
  campaign_test.cpp command_line_test.cpp duration_test.cpp generator_test.cpp roster_test.cpp)
target_link_libraries(fuzz_tests PRIVATE midden_campaign GTest::gtest_main)
target_compile_definitions(fuzz_tests PRIVATE
  MIDDEN_FUZZ_TOOL="$<TARGET_FILE:midden-fuzz>" MIDDEN_FLAWED_DIR="${flawed_dir}")
target_compile_options(fuzz_tests PRIVATE -O0)
add_dependencies(fuzz_tests midden-fuzz flawed-fuzz-midgc flawed-runner-checked)
gtest_discover_tests(fuzz_tests DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 600)
