# A second build, in which a stand-in that fails on demand replaces the collector. The tool, the fuzz
# target and the runner's process are the real ones.
set(flawed_dir ${CMAKE_CURRENT_BINARY_DIR}/flawed)
add_library(midden_flawed_runner STATIC flawed_runner.cpp)
target_link_libraries(midden_flawed_runner PUBLIC midden_scenario midden_flavour_checked)
target_compile_options(midden_flawed_runner PRIVATE ${MIDDEN_COVERAGE_OPTIONS})
midden_add_fuzz_target(flawed-fuzz-midgc midgc ${flawed_dir}/libexec/midden midden_flawed_runner)
midden_add_runner(flawed-runner-checked checked ${flawed_dir}/libexec/midden midden_flawed_runner)
add_custom_command(
  OUTPUT ${flawed_dir}/bin/midden-fuzz
  COMMAND ${CMAKE_COMMAND} -E copy $<TARGET_FILE:midden-fuzz> ${flawed_dir}/bin/midden-fuzz
  DEPENDS midden-fuzz)
add_custom_target(flawed-build DEPENDS ${flawed_dir}/bin/midden-fuzz)
add_dependencies(flawed-build flawed-fuzz-midgc flawed-runner-checked)

add_executable(fuzz_tests
  bisect_test.cpp campaign_test.cpp command_line_test.cpp corpus_test.cpp duration_test.cpp folder_test.cpp
  fuzz_tool.cpp generator_test.cpp nightly_test.cpp plan_test.cpp recheck_test.cpp report_test.cpp
  lane_scheduler_test.cpp survival_test.cpp damage_test.cpp disturbance_test.cpp)
target_link_libraries(fuzz_tests PRIVATE midden_campaign midden_worker GTest::gtest_main)
target_compile_definitions(fuzz_tests PRIVATE
  MIDDEN_BUILD_DIR="${PROJECT_BINARY_DIR}" MIDDEN_FLAWED_DIR="${flawed_dir}"
  MIDDEN_CI_DIR="${PROJECT_SOURCE_DIR}/ci" MIDDEN_FUZZ_FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/fixtures")
target_compile_options(fuzz_tests PRIVATE -O0 -g1)
add_dependencies(fuzz_tests all-lanes flawed-build)
gtest_discover_tests(fuzz_tests DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 600)
