# Lox is built in every flavour, because the tests also run it under ASan to catch stale pointers.
foreach(flavour IN LISTS MIDDEN_FLAVOURS)
  add_library(midden_lox_${flavour} STATIC EXCLUDE_FROM_ALL
    calls.cpp classes.cpp expression_parser.cpp expressions.cpp interner.cpp interpreter.cpp
    lox.cpp natives.cpp objects.cpp parser.cpp scanner.cpp scopes.cpp statements.cpp table.cpp
    token_stream.cpp)
  target_include_directories(midden_lox_${flavour} PUBLIC ..)
  target_link_libraries(midden_lox_${flavour} PUBLIC midden_gc_${flavour})
endforeach()

add_executable(midden-lox main.cpp)
target_link_libraries(midden-lox PRIVATE midden_lox_release)
set_target_properties(midden-lox PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
