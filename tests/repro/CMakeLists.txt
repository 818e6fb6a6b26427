# A copy of midden-repro whose runners die on request, so that tests of how a death is reported
# need no bug in the collector.
set(fake_dir ${CMAKE_CURRENT_BINARY_DIR}/fake)
add_custom_command(
  OUTPUT ${fake_dir}/bin/midden-repro
  COMMAND ${CMAKE_COMMAND} -E copy $<TARGET_FILE:midden-repro> ${fake_dir}/bin/midden-repro
  DEPENDS midden-repro)
add_custom_target(fake_repro DEPENDS ${fake_dir}/bin/midden-repro)
foreach(flavour IN LISTS MIDDEN_FLAVOURS)
  add_library(fake_runner_${flavour} STATIC fake/run.cpp fake/gc/src/mishaps.cpp)
  target_link_libraries(fake_runner_${flavour} PUBLIC midden_scenario midden_gc_${flavour})
  midden_add_runner(fake-runner-${flavour} ${flavour} ${fake_dir}/libexec/midden
    fake_runner_${flavour})
  add_dependencies(fake_repro fake-runner-${flavour})
endforeach()

add_executable(repro_tests
  death_test.cpp diagnosis_test.cpp docs_test.cpp graph_command_test.cpp limits_test.cpp
  minimize_command_test.cpp native_read_test.cpp outcome_json_test.cpp process_test.cpp
  replay_command_test.cpp rewire_test.cpp schedules_test.cpp shrink_test.cpp text_test.cpp support.cpp
  environment_test.cpp forked_child_test.cpp hang_test.cpp soak_test.cpp thread_events_test.cpp
  debug_test.cpp race_test.cpp)
target_link_libraries(repro_tests PRIVATE midden_forked_child midden_minimize GTest::gtest_main)
target_compile_definitions(repro_tests PRIVATE
  MIDDEN_REPRO="$<TARGET_FILE:midden-repro>"
  MIDDEN_FAKE_DIR="${fake_dir}"
  MIDDEN_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
  MIDDEN_DOCS_DIR="${PROJECT_SOURCE_DIR}/docs")
target_compile_options(repro_tests PRIVATE -O0 -g1)
add_dependencies(repro_tests midden-repro fake_repro)

include(GoogleTest)
gtest_discover_tests(repro_tests DISCOVERY_MODE PRE_TEST)
