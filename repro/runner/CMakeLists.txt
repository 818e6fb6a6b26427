foreach(flavour IN LISTS MIDDEN_FLAVOURS)
  add_library(midden_steps_${flavour} OBJECT
    bulk_steps.cpp objects.cpp service_steps.cpp slot_steps.cpp)
  target_link_libraries(midden_steps_${flavour} PUBLIC midden_gc_${flavour} midden_oracle)

  add_library(midden_runner_${flavour} STATIC
    actor.cpp ending_steps.cpp fork_steps.cpp graph_digest.cpp
    heap_under_test.cpp journal.cpp live_census.cpp run.cpp sabotage.cpp scenario_run.cpp
    shadow_watch.cpp soak_watch.cpp thread_roots.cpp)
  target_link_libraries(midden_runner_${flavour} PUBLIC midden_steps_${flavour})
endforeach()

add_library(midden_forked_child STATIC forked_child.cpp)
target_link_libraries(midden_forked_child PUBLIC midden_report)

target_sources(midden_runner_release PRIVATE real_threads.cpp)
target_sources(midden_runner_tsan PRIVATE delay_injection.cpp real_threads.cpp)
target_link_libraries(midden_runner_release PRIVATE midden_forked_child)
target_link_libraries(midden_runner_tsan PRIVATE midden_forked_child)
target_sources(midden_runner_checked PRIVATE fiber.cpp fiber_scheduler.cpp page_lender.cpp)
target_link_libraries(midden_runner_checked PRIVATE Boost::context)

# The collector's fast paths are inlined into the steps, so libFuzzer must see those.
target_compile_options(midden_steps_checked PRIVATE ${MIDDEN_COVERAGE_OPTIONS})
