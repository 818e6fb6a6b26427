add_executable(docs_tests samples_test.cpp)
target_link_libraries(docs_tests PRIVATE GTest::gtest_main)
target_compile_definitions(docs_tests PRIVATE SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_compile_options(docs_tests PRIVATE -O0 -g1)
gtest_discover_tests(docs_tests TEST_PREFIX docs. DISCOVERY_MODE PRE_TEST)

foreach(script benchmarks campaigns tools tutorial)
  add_test(NAME docs.${script} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/${script}.sh)
  set_tests_properties(docs.${script} PROPERTIES TIMEOUT 600
    ENVIRONMENT "SOURCE_DIR=${PROJECT_SOURCE_DIR};BUILD_DIR=${PROJECT_BINARY_DIR}")
endforeach()
# It installs, as some of tests/install do.
set_tests_properties(docs.tutorial PROPERTIES RESOURCE_LOCK manifest)
