add_executable(midden-example-tree tree.cpp)
target_link_libraries(midden-example-tree PRIVATE midden::gc)
add_subdirectory(lox)
