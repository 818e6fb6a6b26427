# As a runtime's author would build it: unoptimised, against the release collector.
add_executable(instrumented-client
  client/main.cpp client/mistakes.cpp client/signal_parts.cpp client/sound_parts.cpp)
add_executable(instrumented-fuzzer client/fuzz_target.cpp client/mistakes.cpp)
add_executable(stress-subject client/stress_subject.c)
add_executable(stress-subject-asan client/stress_subject.c)
foreach(client instrumented-client instrumented-fuzzer stress-subject stress-subject-asan)
  target_link_libraries(${client} PRIVATE midden::gc)
  target_include_directories(${client} PRIVATE ${PROJECT_SOURCE_DIR})
  target_compile_options(${client} PRIVATE -O0)
endforeach()
target_compile_options(instrumented-fuzzer PRIVATE -fsanitize=address,fuzzer)
target_link_options(instrumented-fuzzer PRIVATE -fsanitize=address,fuzzer)
target_compile_options(stress-subject-asan PRIVATE -fsanitize=address)
target_link_options(stress-subject-asan PRIVATE -fsanitize=address)

add_executable(instrument_tests
  lox_test.cpp mistakes_test.cpp protection_test.cpp stress_test.cpp stress_verdict_test.cpp
  support.cpp trace_test.cpp variables_test.cpp verdict_test.cpp zeal_test.cpp
  ${PROJECT_SOURCE_DIR}/fuzz/stress/culprit.cpp ${PROJECT_SOURCE_DIR}/fuzz/stress/error_log.cpp
  ${PROJECT_SOURCE_DIR}/fuzz/stress/narrowing.cpp)
target_link_libraries(instrument_tests PRIVATE midden_launch GTest::gmock GTest::gtest_main)
target_compile_definitions(instrument_tests PRIVATE
  CLIENT_TOOL="$<TARGET_FILE:instrumented-client>" FUZZER_TOOL="$<TARGET_FILE:instrumented-fuzzer>"
  LOX_TOOL="$<TARGET_FILE:midden-lox>" STRESS_TOOL="$<TARGET_FILE:midden-stress>"
  SUBJECT_TOOL="$<TARGET_FILE:stress-subject>"
  ASAN_SUBJECT_TOOL="$<TARGET_FILE:stress-subject-asan>" SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_compile_options(instrument_tests PRIVATE -O0 -g1)
add_dependencies(instrument_tests instrumented-client instrumented-fuzzer midden-lox midden-stress
  stress-subject stress-subject-asan)
# The longest test of all is here, so these start first.
gtest_discover_tests(instrument_tests TEST_PREFIX instruments. NO_PRETTY_VALUES
  DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 900 COST 2000)
