# Each peer is built if it is installed. midden-bench reports the others as missing.
add_custom_target(peers)
add_compile_options(-g1)

add_library(peer_serve STATIC EXCLUDE_FROM_ALL serve.cpp)
target_include_directories(peer_serve PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(peer_serve PUBLIC Threads::Threads
  PRIVATE fmt::fmt nlohmann_json::nlohmann_json)

function(midden_add_native_peer name header library)
  find_path(MIDDEN_${name}_INCLUDE_DIR ${header})
  find_library(MIDDEN_${name}_LIBRARY ${library})
  if(NOT MIDDEN_${name}_INCLUDE_DIR OR NOT MIDDEN_${name}_LIBRARY)
    return()
  endif()
  add_executable(peer-${name} ${name}.cpp)
  target_include_directories(peer-${name} SYSTEM PRIVATE ${MIDDEN_${name}_INCLUDE_DIR})
  target_link_libraries(peer-${name} PRIVATE peer_serve ${MIDDEN_${name}_LIBRARY})
  target_compile_definitions(peer-${name} PRIVATE ${ARGN})
  set_target_properties(peer-${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${MIDDEN_LIBEXEC_DIR})
  add_dependencies(peers peer-${name})
endfunction()

midden_add_native_peer(boehm gc/gc.h gc GC_THREADS GC_NO_THREAD_REDIRECTS)
midden_add_native_peer(mimalloc mimalloc.h mimalloc)

find_package(Java 17 QUIET COMPONENTS Development)
if(Java_FOUND)
  include(UseJava)
  set(CMAKE_JAVA_COMPILE_FLAGS -Xlint:all -Werror)
  add_jar(peer-java Peer.java Programs.java OUTPUT_DIR ${MIDDEN_LIBEXEC_DIR})
  configure_file(java.sh ${MIDDEN_LIBEXEC_DIR}/peer-java @ONLY)
  add_dependencies(peers peer-java)
endif()
