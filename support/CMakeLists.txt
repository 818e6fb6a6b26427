# The tools that came with the compiler can read what it writes.
find_program(MIDDEN_SYMBOLIZER llvm-symbolizer HINTS ${MIDDEN_COMPILER_DIR} REQUIRED)

# What a child process needs too, such as a runner or a fuzzer.
add_library(midden_support_base STATIC
  duration.cpp json.cpp lines.cpp progress.cpp signal_guard.cpp stack_trace.cpp wording.cpp)
target_include_directories(midden_support_base PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(midden_support_base PUBLIC fmt::fmt nlohmann_json::nlohmann_json)
target_compile_options(midden_support_base PRIVATE -g1)

add_library(midden_support STATIC
  cores.cpp graphviz.cpp headline.cpp installation.cpp junit.cpp machine_trouble.cpp process.cpp
  running_time.cpp sanitizer_options.cpp spawn.cpp symbolizer.cpp tool.cpp)
target_link_libraries(midden_support PUBLIC midden_support_base PRIVATE Boost::headers)
target_compile_definitions(midden_support PRIVATE MIDDEN_SYMBOLIZER="${MIDDEN_SYMBOLIZER}")
target_compile_options(midden_support PRIVATE -O0 -g1)

# The scripts in ci/ ask this how many jobs to run. It is built before all else, so it stays small.
add_executable(usable-cores cores.cpp print_cores.cpp)
target_include_directories(usable-cores PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_options(usable-cores PRIVATE -O0 -g1)
