foreach(flavour IN LISTS MIDDEN_FLAVOURS)
  add_library(midden_steps_${flavour} OBJECT interpreter.cpp objects.cpp)
  target_link_libraries(midden_steps_${flavour} PUBLIC midden_gc_${flavour} midden_oracle)

  add_library(midden_runner_${flavour} STATIC
    actor.cpp fork_step.cpp heap_under_test.cpp live_census.cpp sabotage.cpp scenario_run.cpp
    shadow_watch.cpp soak_watch.cpp thread_roots.cpp)
  target_link_libraries(midden_runner_${flavour} PUBLIC midden_steps_${flavour})
endforeach()

add_library(midden_forked_child STATIC forked_child.cpp)
target_link_libraries(midden_forked_child PUBLIC midden_report)

foreach(flavour release tsan)
  target_sources(midden_runner_${flavour} PRIVATE real_threads.cpp)
  target_link_libraries(midden_runner_${flavour} PRIVATE midden_forked_child)
endforeach()
target_sources(midden_runner_checked PRIVATE fiber.cpp fiber_scheduler.cpp)
target_link_libraries(midden_runner_checked PRIVATE Boost::context)

# The collector's fast paths are inlined into the steps, so the steps need coverage counters too.
target_compile_options(midden_steps_checked PRIVATE ${MIDDEN_COVERAGE_OPTIONS})
