# The tools that came with the compiler can read what it writes.
find_program(MIDDEN_LLVM_COV llvm-cov HINTS ${MIDDEN_COMPILER_DIR} REQUIRED)
find_program(MIDDEN_LLVM_PROFDATA llvm-profdata HINTS ${MIDDEN_COMPILER_DIR} REQUIRED)

add_subdirectory(scenario)
add_subdirectory(oracle)
add_subdirectory(graph)
add_subdirectory(runner)
add_subdirectory(tally)
add_subdirectory(report)
add_subdirectory(child)
add_subdirectory(launch)
add_subdirectory(minimize)
add_subdirectory(cli)
