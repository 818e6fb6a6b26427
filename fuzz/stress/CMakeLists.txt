add_executable(midden-stress
  confirmation.cpp culprit.cpp environment.cpp error_log.cpp failure.cpp main.cpp narrowing.cpp
  reaper.cpp stress.cpp summary.cpp trial.cpp)
target_link_libraries(midden-stress PRIVATE midden_launch CLI11::CLI11 Threads::Threads)
# The tool spends its time waiting for other programs, so optimising it would only slow the build.
target_compile_options(midden-stress PRIVATE -O0)
set_target_properties(midden-stress PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${MIDDEN_BIN_DIR})
