include(GoogleTest)

add_subdirectory(fuzz)
add_subdirectory(gc)
add_subdirectory(planted)
