# Only the collector is sanitised and instrumented. The code here would add noise to its coverage.

add_library(midden_generator STATIC
  generator/budget.cpp generator/conditions.cpp generator/generate.cpp generator/motifs.cpp
  generator/mutations.cpp generator/sizes.cpp generator/sketch.cpp generator/style.cpp
  generator/writer.cpp)
target_link_libraries(midden_generator PUBLIC midden_scenario)

add_library(midden_worker STATIC worker/harness.cpp worker/tally.cpp)
target_link_libraries(midden_worker PUBLIC midden_generator midden_report)

add_library(midden_campaign STATIC
  campaign/campaign.cpp campaign/duration.cpp campaign/folder.cpp campaign/roster.cpp
  campaign/summary.cpp campaign/summary_json.cpp campaign/summary_text.cpp campaign/triage.cpp
  campaign/worker.cpp)
target_link_libraries(midden_campaign PUBLIC midden_worker midden_minimize)

# Makes DIRECTORY/fuzz-NAME from a library that implements repro/runner/run.h. It starts the
# sanitisers as a runner does, so that what fails here fails there.
function(midden_add_fuzz_target target name directory library)
  add_executable(${target}
    ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/worker/entry_points.cpp
    ${PROJECT_SOURCE_DIR}/repro/child/sanitizer_defaults.cpp)
  target_compile_definitions(${target} PRIVATE
    MIDDEN_FUZZ_TARGET=${name} MIDDEN_SYMBOLIZER="${MIDDEN_SYMBOLIZER}")
  target_link_libraries(${target} PRIVATE midden_worker ${library})
  target_link_options(${target} PRIVATE -fsanitize=fuzzer)
  set_target_properties(${target} PROPERTIES
    OUTPUT_NAME fuzz-${name} RUNTIME_OUTPUT_DIRECTORY ${directory})
endfunction()

add_executable(midden-fuzz main.cpp)
target_link_libraries(midden-fuzz PRIVATE midden_campaign CLI11::CLI11)
# Optimising CLI11 takes longer than it will ever run.
target_compile_options(midden-fuzz PRIVATE -O0)
set_target_properties(midden-fuzz PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${MIDDEN_BIN_DIR})

foreach(name midgc lifecycle)
  midden_add_fuzz_target(fuzz-${name} ${name} ${MIDDEN_LIBEXEC_DIR} midden_runner_checked)
endforeach()
add_dependencies(midden-fuzz fuzz-midgc fuzz-lifecycle runner-checked)

add_subdirectory(stress)
