include(GoogleTest)

add_subdirectory(cases)
add_subdirectory(fuzz)
add_subdirectory(gc)
add_subdirectory(lox)
add_subdirectory(planted)
add_subdirectory(repro)
add_subdirectory(shadow)
