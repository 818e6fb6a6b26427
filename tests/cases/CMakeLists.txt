# Every case replays in all three flavours.
set(cases_dir ${PROJECT_SOURCE_DIR}/repro/cases)
file(GLOB cases CONFIGURE_DEPENDS ${cases_dir}/*.scn)

foreach(case IN LISTS cases)
  cmake_path(GET case STEM name)
  file(STRINGS ${case} requirements REGEX "^require ")
  if(NOT requirements)
    message(FATAL_ERROR "${case} has no `require` line, so it could pass without its subject.")
  endif()

  add_test(NAME case.checked.${name} COMMAND midden-repro replay ${case})
  add_test(NAME case.tsan.${name} COMMAND midden-repro replay --real-threads ${case})
  add_test(NAME case.release.${name} COMMAND midden-repro replay --release ${case})

  # Real threads follow no schedule and meet no fault, so there a case that depends on either may
  # miss its probes. It must still collect, and find nothing.
  file(STRINGS ${case} unrepeatable REGEX "^(thread|fail |heap .*helpers=)")
  if(unrepeatable)
    set_tests_properties(case.tsan.${name} case.release.${name} PROPERTIES
      PASS_REGULAR_EXPRESSION "^(PASS|VACUOUS) " FAIL_REGULAR_EXPRESSION "nothing was collected")
  endif()
endforeach()

# These are long enough to reach their probes however real threads interleave.
file(GLOB free_running CONFIGURE_DEPENDS ${cases_dir}/free-running/*.scn)
foreach(case IN LISTS free_running)
  cmake_path(GET case STEM name)
  add_test(NAME case.free-running.${name} COMMAND midden-repro replay --real-threads --repeat 3 ${case})
endforeach()

# A soak that tries no promise is vacuous, so these need no `require` line.
file(GLOB soaks CONFIGURE_DEPENDS ${cases_dir}/soak/*.scn)
foreach(case IN LISTS soaks)
  cmake_path(GET case STEM name)
  add_test(NAME case.soak.${name} COMMAND midden-repro replay ${case})
endforeach()

# Only real threads fork, end attached or idle, so only there must these reach their probes.
file(GLOB real_threads CONFIGURE_DEPENDS ${cases_dir}/real-threads/*.scn)
foreach(case IN LISTS real_threads)
  cmake_path(GET case STEM name)
  add_test(NAME case.checked.${name} COMMAND midden-repro replay ${case})
  set_tests_properties(case.checked.${name} PROPERTIES
    PASS_REGULAR_EXPRESSION "^(PASS|VACUOUS) " FAIL_REGULAR_EXPRESSION "nothing was collected")
  add_test(NAME case.tsan.${name} COMMAND midden-repro replay --real-threads --repeat 2 ${case})
  add_test(NAME case.release.${name} COMMAND midden-repro replay --release --repeat 2 ${case})
endforeach()

# Between them these use every feature. Each internal allocation of each fails in turn.
foreach(name
    destructors-run-once-by-sweep-or-teardown
    every-store-primitive-has-its-barrier
    external-bytes-start-collections
    heaps-share-nothing
    helpers-steal-the-halves-of-an-array
    ids-dropped-during-a-lookup-leave-the-table-whole
    large-objects-split-from-a-freed-span-are-known
    last-object-overflows-again
    path-to-an-object-is-explained
    pin-holds-at-any-offset-of-a-block
    queued-finalizer-follows-a-compaction
    statistics-are-right-after-compaction
    weak-reference-behind-a-finalizable-object-is-cleared
    weak-references-are-right-at-the-limit)
  add_test(NAME case.fail-each.${name} COMMAND midden-repro replay --fail-each ${cases_dir}/${name}.scn)
endforeach()
