find_package(Threads REQUIRED)

set(sources
  src/collect/collector.cpp
  src/collect/compactor.cpp
  src/collect/crew.cpp
  src/collect/pause.cpp
  src/collect/promoter.cpp
  src/collect/rewriter.cpp
  src/collect/spill_set.cpp
  src/collect/survey.cpp
  src/collect/sweeper.cpp
  src/collect/trace.cpp
  src/collect/tracer.cpp
  src/collect/weak_order.cpp
  src/collect/work_exchange.cpp
  src/heap.cpp
  src/heap/block_pool.cpp
  src/heap/finalizer_table.cpp
  src/heap/hole_allocator.cpp
  src/heap/id_table.cpp
  src/heap/old_sweep.cpp
  src/heap/remembered_set.cpp
  src/heap/spaces.cpp
  src/instruments/census.cpp
  src/instruments/cycle_trace.cpp
  src/instruments/environment.cpp
  src/instruments/examiner.cpp
  src/instruments/inspect.cpp
  src/instruments/obituaries.cpp
  src/instruments/observer.cpp
  src/instruments/protection.cpp
  src/instruments/quarantine.cpp
  src/instruments/reports.cpp
  src/instruments/session.cpp
  src/instruments/stats.cpp
  src/instruments/testing.cpp
  src/instruments/verdict.cpp
  src/instruments/verifier.cpp
  src/instruments/zeal.cpp
  src/mutator/allocation.cpp
  src/mutator/allocator.cpp
  src/mutator/barrier.cpp
  src/mutator/chores.cpp
  src/mutator/handles.cpp
  src/mutator/mutator.cpp
  src/mutator/object_services.cpp
  src/mutator/rendezvous.cpp
  src/mutator/root_registry.cpp
  src/mutator/safepoint.cpp
  src/platform/call_stack.cpp
  src/platform/check.cpp
  src/platform/pages.cpp
  src/platform/signals.cpp
  src/platform/sync.cpp
  src/platform/thread.cpp
  src/policy/pacer.cpp
  src/settings.cpp)

foreach(flavour IN LISTS MIDDEN_FLAVOURS)
  add_library(midden_gc_${flavour} STATIC ${sources})
  target_compile_features(midden_gc_${flavour} PUBLIC cxx_std_20)
  target_include_directories(midden_gc_${flavour} PUBLIC include PRIVATE src)
  target_link_libraries(midden_gc_${flavour} PUBLIC midden_flavour_${flavour} Threads::Threads)
  if(CMAKE_ADDR2LINE)
    target_compile_definitions(midden_gc_${flavour} PRIVATE
      MIDDEN_TOOLCHAIN_ADDR2LINE="${CMAKE_ADDR2LINE}")
  endif()
endforeach()
add_library(midden::gc ALIAS midden_gc_release)

if(MIDDEN_SUITE)
  target_compile_options(midden_gc_checked PRIVATE ${MIDDEN_COVERAGE_OPTIONS})
endif()

if(PROJECT_IS_TOP_LEVEL)
  add_subdirectory(examples)
endif()
