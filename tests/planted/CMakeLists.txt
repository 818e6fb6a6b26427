add_test(NAME Planted.EveryPatchStillApplies COMMAND ${PROJECT_SOURCE_DIR}/ci/planted --check)
