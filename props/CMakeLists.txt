find_package(rapidcheck REQUIRED)

add_subdirectory(containers)

# rapidcheck's templates take far longer to optimise or sanitise than to run. So the properties are
# not optimised, and only the one that calls the collector directly is built in the checked flavour.
add_library(midden_api_model STATIC api_properties.cpp)
target_link_libraries(midden_api_model PRIVATE midden_runner_checked midden_support_base rapidcheck GTest::gtest)
target_compile_options(midden_api_model PRIVATE -O0 -g1)

add_executable(props-worker
  container_properties.cpp generators.cpp graph.cpp graph_properties.cpp harness_test.cpp
  property.cpp worker_main.cpp
  ${PROJECT_SOURCE_DIR}/repro/child/sanitizer_defaults.cpp)
target_compile_definitions(props-worker PRIVATE MIDDEN_SYMBOLIZER="${MIDDEN_SYMBOLIZER}")
target_link_libraries(props-worker PRIVATE
  $<LINK_LIBRARY:WHOLE_ARCHIVE,midden_api_model> midden_report midden_tally rapidcheck GTest::gtest
  midden_container_exercise midden_support CLI11::CLI11)
target_link_options(props-worker PRIVATE
  $<TARGET_PROPERTY:midden_flavour_checked,INTERFACE_LINK_OPTIONS>)
target_compile_options(props-worker PRIVATE -O0 -g1)
set_target_properties(props-worker PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${MIDDEN_LIBEXEC_DIR})

add_executable(midden-props cli/main.cpp cli/results.cpp cli/rounds.cpp)
target_link_libraries(midden-props PRIVATE midden_launch CLI11::CLI11)
target_compile_options(midden-props PRIVATE -O0 -g1)
set_target_properties(midden-props PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${MIDDEN_BIN_DIR})
add_dependencies(midden-props props-worker)
add_dependencies(all-lanes midden-props)

add_test(NAME props COMMAND midden-props --out ${CMAKE_CURRENT_BINARY_DIR}/counterexamples)
