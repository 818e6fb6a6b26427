add_library(midden_support STATIC cores.cpp junit.cpp tool.cpp)
target_include_directories(midden_support PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(midden_support PRIVATE Boost::headers)
target_compile_options(midden_support PRIVATE -O0 -g1)

# The scripts in ci/ ask this how many jobs to run. It is built before all else, so it stays small.
add_executable(usable-cores cores.cpp print_cores.cpp)
target_include_directories(usable-cores PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_options(usable-cores PRIVATE -O0 -g1)
