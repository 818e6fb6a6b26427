# The containers are templates, so their code is compiled into this library. It therefore needs the
# coverage counters that guide libFuzzer.
add_library(midden_container_exercise STATIC
  exercise.cpp heap_steps.cpp heap_under_test.cpp map_steps.cpp vector_steps.cpp)
target_include_directories(midden_container_exercise PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(midden_container_exercise PRIVATE midden_gc_checked)
target_compile_options(midden_container_exercise PRIVATE -O1 -g1 ${MIDDEN_COVERAGE_OPTIONS})

add_executable(fuzz-containers fuzz_target.cpp)
target_link_libraries(fuzz-containers PRIVATE midden_container_exercise)
target_link_options(fuzz-containers PRIVATE
  -fsanitize=fuzzer $<TARGET_PROPERTY:midden_flavour_checked,INTERFACE_LINK_OPTIONS>)
target_compile_options(fuzz-containers PRIVATE -O0 -g1)
set_target_properties(fuzz-containers PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${MIDDEN_LIBEXEC_DIR})

add_test(NAME containers.fuzz COMMAND fuzz-containers -seed=1 -runs=300 --require-subjects)
add_test(NAME containers.fuzz_says_when_it_is_vacuous
  COMMAND fuzz-containers -runs=1 --require-subjects)
set_tests_properties(containers.fuzz_says_when_it_is_vacuous PROPERTIES
  PASS_REGULAR_EXPRESSION VACUOUS)
