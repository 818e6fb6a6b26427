add_library(midden_launch STATIC diagnosis.cpp hang_judge.cpp launcher.cpp schedule_search.cpp)
target_link_libraries(midden_launch PUBLIC midden_report midden_support)
# It only waits for other programs.
target_compile_options(midden_launch PRIVATE -O0 -g1)
