add_library(midden_minimize STATIC
  choices.cpp complexity.cpp guard.cpp minimize.cpp requirements.cpp rewire.cpp search.cpp
  shrink.cpp timeline.cpp
  passes/operands.cpp passes/preemptions.cpp passes/roots.cpp passes/schedule.cpp
  passes/settings.cpp passes/steps.cpp passes/threads.cpp)
target_link_libraries(midden_minimize PUBLIC midden_launch)
# The time goes to the runners that try each candidate.
target_compile_options(midden_minimize PRIVATE -O0 -g1)
