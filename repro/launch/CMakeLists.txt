add_library(midden_launch STATIC
  diagnosis.cpp graphviz.cpp hang_judge.cpp installation.cpp launcher.cpp lines.cpp
  machine_trouble.cpp process.cpp running_time.cpp sanitizer_options.cpp spawn.cpp
  schedule_search.cpp stack_trace.cpp symbolizer.cpp)
target_link_libraries(midden_launch PUBLIC midden_report midden_support)
target_compile_definitions(midden_launch PRIVATE MIDDEN_SYMBOLIZER="${MIDDEN_SYMBOLIZER}")
# It only waits for other programs.
target_compile_options(midden_launch PRIVATE -O0 -g1)
