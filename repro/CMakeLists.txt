# The symboliser that came with the compiler can read its debug information.
file(REAL_PATH ${CMAKE_CXX_COMPILER} compiler)
cmake_path(GET compiler PARENT_PATH compiler_dir)
find_program(MIDDEN_SYMBOLIZER llvm-symbolizer HINTS ${compiler_dir} REQUIRED)

add_subdirectory(scenario)
add_subdirectory(shadow)
add_subdirectory(runner)
add_subdirectory(report)
add_subdirectory(child)
add_subdirectory(launch)
add_subdirectory(minimize)
add_subdirectory(cli)
