# find_package(midden) reads this, and gets the target midden::gc.

include(CMakeFindDependencyMacro)
find_dependency(Threads)

include("${CMAKE_CURRENT_LIST_DIR}/midden-targets.cmake")
