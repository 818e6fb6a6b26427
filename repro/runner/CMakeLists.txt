set(sources
  actor.cpp
  bulk_steps.cpp
  journal.cpp
  objects.cpp
  resident.cpp
  run.cpp
  service_steps.cpp
  slot_steps.cpp
  stage.cpp
  world.cpp)

foreach(flavour IN LISTS MIDDEN_FLAVOURS)
  add_library(midden_runner_${flavour} STATIC ${sources})
  target_link_libraries(midden_runner_${flavour} PUBLIC midden_gc_${flavour} midden_shadow)
endforeach()

target_sources(midden_runner_release PRIVATE real_threads.cpp)
target_sources(midden_runner_tsan PRIVATE real_threads.cpp)
target_sources(midden_runner_checked PRIVATE fiber.cpp fiber_scheduler.cpp page_lender.cpp)
target_link_libraries(midden_runner_checked PRIVATE Boost::context)

# The collector's fast paths are inlined into the steps, so libFuzzer must see those.
set_source_files_properties(bulk_steps.cpp service_steps.cpp slot_steps.cpp objects.cpp PROPERTIES
  COMPILE_OPTIONS "$<$<STREQUAL:$<TARGET_PROPERTY:NAME>,midden_runner_checked>:${MIDDEN_COVERAGE_OPTIONS}>")
