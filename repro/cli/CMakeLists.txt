add_executable(midden-repro
  debug.cpp graph_command.cpp json_output.cpp main.cpp minimize_command.cpp replay.cpp
  replay_command.cpp)
target_link_libraries(midden-repro PRIVATE midden_minimize CLI11::CLI11)
target_compile_definitions(midden-repro PRIVATE MIDDEN_VERSION="${PROJECT_VERSION}")
set_target_properties(midden-repro PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${MIDDEN_BIN_DIR})
add_dependencies(midden-repro midden_runners)

# Optimising these two triples the time to compile them, for code that runs once.
set_source_files_properties(main.cpp json_output.cpp PROPERTIES COMPILE_OPTIONS -O0)
