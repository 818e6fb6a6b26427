add_library(midden_launch STATIC
  diagnosis.cpp graphviz.cpp installation.cpp launcher.cpp lines.cpp process.cpp spawn.cpp
  stack_trace.cpp symbolizer.cpp)
target_link_libraries(midden_launch PUBLIC midden_report)
target_compile_definitions(midden_launch PRIVATE MIDDEN_SYMBOLIZER="${MIDDEN_SYMBOLIZER}")
