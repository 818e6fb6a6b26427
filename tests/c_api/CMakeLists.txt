add_compile_options(-Wpedantic -Wstrict-prototypes)
add_compile_definitions(_POSIX_C_SOURCE=200809L)

foreach(flavour release checked)
  add_library(c_api_tests_${flavour} OBJECT
    check.c config_test.c containers_test.c harness.c inspection_test.c objects_test.c rejected.c
    roots_test.c thread_endings_test.c threads_test.c weak_test.c)
  target_link_libraries(c_api_tests_${flavour} PUBLIC midden_gc_${flavour})
  target_compile_options(c_api_tests_${flavour} PRIVATE -O0)
  add_executable(c-api-tests-${flavour})
  target_link_libraries(c-api-tests-${flavour} PRIVATE c_api_tests_${flavour})
  add_test(NAME c_api.${flavour} COMMAND c-api-tests-${flavour})
endforeach()
target_link_libraries(c-api-tests-checked PRIVATE midden_c_api_checked)

add_test(NAME c_api.covers_every_function COMMAND_EXPAND_LISTS
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/covers_every_function.sh
          ${PROJECT_SOURCE_DIR}/gc/include/midden/midden.h $<TARGET_FILE:midden::gc>
          $<TARGET_OBJECTS:c_api_tests_release>)

foreach(field narrow misaligned distant)
  add_test(NAME c_api.rejects.${field}_slot
    COMMAND ${CMAKE_C_COMPILER} -fsyntax-only -DFIELD=${field} -I${PROJECT_SOURCE_DIR}/gc/include
            ${CMAKE_CURRENT_SOURCE_DIR}/rejected.c)
  set_tests_properties(c_api.rejects.${field}_slot PROPERTIES PASS_REGULAR_EXPRESSION "negative")
endforeach()

add_executable(inlined-paths check.c inlined/main.c inlined/workload.c)
target_link_libraries(inlined-paths PRIVATE midden::gc)

set(checks MIDDEN_PROTECT_FROMSPACE=1 MIDDEN_VERIFY=1 MIDDEN_REQUIRE=moved,kept_by_remembered)
add_test(NAME c_api.inlined.plain COMMAND inlined-paths)
add_test(NAME c_api.inlined.verified COMMAND env ${checks} $<TARGET_FILE:inlined-paths>)
add_test(NAME c_api.inlined.under_zeal
  COMMAND env MIDDEN_ZEAL=1 ${checks},forced_at_polls,moved_old $<TARGET_FILE:inlined-paths>)

# CTest takes any signal for a failure, so a shell turns it into text.
function(midden_expect_caught name mistake report)
  add_test(NAME c_api.inlined.${name}
    COMMAND sh -c [[env "$@"; echo "status $?"]] sh ${ARGN} $<TARGET_FILE:inlined-paths> ${mistake})
  set_tests_properties(c_api.inlined.${name} PROPERTIES
    PASS_REGULAR_EXPRESSION "midden: ${report}.*status 13[49]\n")
endfunction()

midden_expect_caught(verify_sees_no_slot_barrier no-slot-barrier
  "verify failed[^\n]*skipped the barrier.*Array" MIDDEN_ZEAL=1 MIDDEN_VERIFY=1)
midden_expect_caught(verify_sees_no_owner_barrier no-owner-barrier
  "verify failed[^\n]*barrier.*Frame" MIDDEN_ZEAL=1 MIDDEN_VERIFY=1)
midden_expect_caught(protection_sees_no_slot_barrier no-slot-barrier
  "stale read.*Box" MIDDEN_PROTECT_FROMSPACE=1)

get_directory_property(tests TESTS)
set_tests_properties(${tests} PROPERTIES TIMEOUT 300)
