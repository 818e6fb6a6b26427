# Runners name their own frames with this too.
add_library(midden_stack_trace STATIC lines.cpp stack_trace.cpp)
target_include_directories(midden_stack_trace PUBLIC ${PROJECT_SOURCE_DIR})
target_compile_options(midden_stack_trace PRIVATE -O0 -g1)

add_library(midden_launch STATIC
  diagnosis.cpp graphviz.cpp hang_judge.cpp installation.cpp launcher.cpp
  machine_trouble.cpp process.cpp running_time.cpp sanitizer_options.cpp spawn.cpp
  schedule_search.cpp symbolizer.cpp)
target_link_libraries(midden_launch PUBLIC midden_report midden_stack_trace midden_support)
target_compile_definitions(midden_launch PRIVATE MIDDEN_SYMBOLIZER="${MIDDEN_SYMBOLIZER}")
# It only waits for other programs.
target_compile_options(midden_launch PRIVATE -O0 -g1)
