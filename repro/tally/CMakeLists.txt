add_library(midden_tally STATIC tally.cpp)
target_link_libraries(midden_tally PUBLIC midden_scenario)
target_compile_options(midden_tally PRIVATE -g1)
