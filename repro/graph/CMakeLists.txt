add_library(midden_heap_graph STATIC folding.cpp heap_graph.cpp)
target_link_libraries(midden_heap_graph PUBLIC midden_oracle)
target_compile_options(midden_heap_graph PRIVATE -O0 -g1)
