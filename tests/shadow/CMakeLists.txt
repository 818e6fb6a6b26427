add_executable(shadow_tests promotion_check_test.cpp reclaim_check_test.cpp shadow_heap_test.cpp)
target_link_libraries(shadow_tests PRIVATE midden_shadow GTest::gtest_main)
target_compile_options(shadow_tests PRIVATE -O0 -g1)
gtest_discover_tests(shadow_tests DISCOVERY_MODE PRE_TEST)
