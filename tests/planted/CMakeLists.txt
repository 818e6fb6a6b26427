set(planted ${PROJECT_SOURCE_DIR}/ci/planted)
add_test(NAME Planted.EveryPatchStillApplies COMMAND ${planted} --check)

# The time is only a bound: each is found in the first few hundred scenarios.
add_test(NAME Planted.TheFuzzersCatchThree
  COMMAND ${planted} --layer fuzzers --seed 1 --time 10m
          skipped-barrier.patch sleeper-counted-as-parked.patch length-check-multiplies.patch
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties(Planted.TheFuzzersCatchThree PROPERTIES COST 100 TIMEOUT 2400)
