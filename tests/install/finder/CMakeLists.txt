# A project that uses an installed Midden, from one LANGUAGE.

cmake_minimum_required(VERSION 3.25)
project(finder LANGUAGES ${LANGUAGE})
add_executable(my_runtime ${EXAMPLE})

find_package(midden 0.1 REQUIRED)
target_link_libraries(my_runtime PRIVATE midden::gc)
