set(environment
  SOURCE_DIR=${PROJECT_SOURCE_DIR} BUILD_DIR=${PROJECT_BINARY_DIR} SYMBOLIZER=${MIDDEN_SYMBOLIZER})

function(midden_add_install_test name script)
  add_test(NAME install.${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/${script} ${ARGN})
  set_tests_properties(install.${name} PROPERTIES ENVIRONMENT "${environment}" TIMEOUT 900)
endfunction()

midden_add_install_test(from_build from_build.sh)

find_program(MIDDEN_DPKG dpkg)
if(MIDDEN_DPKG)
  midden_add_install_test(from_package from_package.sh)
  # Each leaves its list of installed files in the build folder.
  set_tests_properties(install.from_build install.from_package PROPERTIES RESOURCE_LOCK manifest)
endif()

# The suite's own build is clang's optimised one, so this is the quickest there is.
midden_add_install_test(from_git_with_clang from_git.sh stack.c
  -DCMAKE_C_COMPILER=${CMAKE_C_COMPILER} -DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER})

# Optimised, since GCC gives some warnings only then.
find_program(MIDDEN_GCC NAMES g++-12 g++)
if(MIDDEN_GCC)
  midden_add_install_test(from_git_with_gcc from_git.sh tree.cpp
    -DCMAKE_CXX_COMPILER=${MIDDEN_GCC} -DCMAKE_BUILD_TYPE=Release)
  set_tests_properties(install.from_git_with_gcc PROPERTIES COST 1000)
endif()
