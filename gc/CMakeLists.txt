find_package(Threads REQUIRED)

set(sources
  src/collect/collector.cpp
  src/collect/compactor.cpp
  src/collect/lazy_sweeper.cpp
  src/collect/pointer_updater.cpp
  src/collect/promoter.cpp
  src/collect/reference_processor.cpp
  src/collect/scavenger.cpp
  src/collect/spill_set.cpp
  src/collect/survival_sample.cpp
  src/collect/sweeper.cpp
  src/collect/trace.cpp
  src/collect/tracer.cpp
  src/collect/work_stealing.cpp
  src/collect/worker_pool.cpp
  src/heap.cpp
  src/heap/block_pool.cpp
  src/heap/finalizer_table.cpp
  src/heap/hole_allocator.cpp
  src/heap/id_table.cpp
  src/heap/old_sweep.cpp
  src/heap/remembered_set.cpp
  src/heap/root_registry.cpp
  src/heap/spaces.cpp
  src/instruments/cycle_trace.cpp
  src/instruments/environment.cpp
  src/instruments/freed_object_log.cpp
  src/instruments/header_checker.cpp
  src/instruments/heap_checker.cpp
  src/instruments/inspect.cpp
  src/instruments/install.cpp
  src/instruments/observer.cpp
  src/instruments/protection.cpp
  src/instruments/quarantine.cpp
  src/instruments/reports.cpp
  src/instruments/session.cpp
  src/instruments/stats.cpp
  src/instruments/testing.cpp
  src/instruments/type_pointers.cpp
  src/instruments/verdict.cpp
  src/instruments/verifier.cpp
  src/instruments/zeal.cpp
  src/mutator/allocation.cpp
  src/mutator/allocator.cpp
  src/mutator/attachment.cpp
  src/mutator/barrier.cpp
  src/mutator/fork.cpp
  src/mutator/fork_child.cpp
  src/mutator/handles.cpp
  src/mutator/idle.cpp
  src/mutator/mutator.cpp
  src/mutator/object_services.cpp
  src/mutator/pause.cpp
  src/mutator/poll.cpp
  src/mutator/safepoint.cpp
  src/mutator/thread_exit.cpp
  src/mutator/thread_record.cpp
  src/platform/call_stack.cpp
  src/platform/cancellation.cpp
  src/platform/check.cpp
  src/platform/pages.cpp
  src/platform/process_lock.cpp
  src/platform/signals.cpp
  src/platform/sync.cpp
  src/platform/thread.cpp
  src/policy/pacer.cpp
  src/settings.cpp)

set(c_api_sources
  c_api/config.cpp
  c_api/containers.cpp
  c_api/errors.cpp
  c_api/fast_paths.cpp
  c_api/heaps.cpp
  c_api/inspection.cpp
  c_api/mutators.cpp
  c_api/object_services.cpp
  c_api/roots.cpp
  c_api/slots.cpp
  c_api/stats.cpp
  c_api/types.cpp
  c_api/weak.cpp)

foreach(flavour IN LISTS MIDDEN_FLAVOURS)
  add_library(midden_gc_${flavour} STATIC ${sources})
  target_compile_features(midden_gc_${flavour} PUBLIC cxx_std_20)
  target_include_directories(midden_gc_${flavour}
    PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> PRIVATE src)
  target_link_libraries(midden_gc_${flavour}
    PUBLIC $<BUILD_INTERFACE:$<TARGET_NAME_IF_EXISTS:midden_flavour_${flavour}>> Threads::Threads)
  if(CMAKE_ADDR2LINE)
    target_compile_definitions(midden_gc_${flavour} PRIVATE
      MIDDEN_TOOLCHAIN_ADDR2LINE="${CMAKE_ADDR2LINE}")
  endif()
endforeach()

add_library(midden::gc ALIAS midden_gc_release)
target_sources(midden_gc_release PRIVATE ${c_api_sources})
# Whoever builds it gets the one unit that is fuzzed and benchmarked. The C API is a second, so that
# only a program that calls it links it.
set_target_properties(midden_gc_release PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
set_source_files_properties(${sources} PROPERTIES UNITY_GROUP collector)
set_source_files_properties(${c_api_sources} PROPERTIES UNITY_GROUP c_api)
# It may go into a shared object. With nothing to interpose, it is optimised as a program's code is.
set_target_properties(midden_gc_release PROPERTIES
  OUTPUT_NAME midden EXPORT_NAME gc POSITION_INDEPENDENT_CODE ON)
target_compile_options(midden_gc_release PRIVATE -fno-semantic-interposition)

if(MIDDEN_SUITE)
  add_library(midden_c_api_checked STATIC ${c_api_sources})
  target_link_libraries(midden_c_api_checked PUBLIC midden_gc_checked)
  target_compile_options(midden_c_api_checked PRIVATE -O0)

  target_compile_options(midden_gc_checked PRIVATE ${MIDDEN_COVERAGE_OPTIONS})
  # In parts, so that ci/planted has little to compile for each patch.
  set_target_properties(midden_gc_checked PROPERTIES UNITY_BUILD_BATCH_SIZE 7)
endif()

if(PROJECT_IS_TOP_LEVEL)
  add_subdirectory(examples)
endif()
