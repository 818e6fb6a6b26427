add_library(midden_launch STATIC diagnosis.cpp launcher.cpp schedule_search.cpp)
target_link_libraries(midden_launch PUBLIC midden_report midden_support)
# This code spends its time waiting for other programs, so it is not optimised.
target_compile_options(midden_launch PRIVATE -O0 -g1)
