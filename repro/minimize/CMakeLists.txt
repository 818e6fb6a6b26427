add_library(midden_minimize STATIC
  choices.cpp complexity.cpp guard.cpp minimize.cpp requirements.cpp search.cpp shrink.cpp timeline.cpp
  passes/operands.cpp passes/roots.cpp passes/schedule.cpp passes/settings.cpp passes/steps.cpp)
target_link_libraries(midden_minimize PUBLIC midden_launch)
# Nearly all the time goes to the runners that try each candidate, so this is not optimised.
target_compile_options(midden_minimize PRIVATE -O0 -g1)
