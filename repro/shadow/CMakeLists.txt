# Links no collector, so it cannot share code with one. Unsanitised: it runs after every cycle.
add_library(midden_shadow STATIC
  cost_checks.cpp cycle_checks.cpp
  graph.cpp
  graph_check.cpp
  hole_check.cpp
  layouts.cpp
  pacing_check.cpp
  prediction.cpp
  promotion_check.cpp
  reclaim_check.cpp
  recount.cpp
  shadow_events.cpp
  shadow_heap.cpp)
target_link_libraries(midden_shadow PUBLIC midden_scenario)
target_compile_options(midden_shadow PRIVATE -g1)
