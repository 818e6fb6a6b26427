find_package(Threads REQUIRED)

file(GLOB_RECURSE sources RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS src/*.cpp)
file(GLOB c_api_sources RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS c_api/*.cpp)

foreach(flavour IN LISTS MIDDEN_FLAVOURS)
  add_library(midden_gc_${flavour} STATIC ${sources})
  target_compile_features(midden_gc_${flavour} PUBLIC cxx_std_20)
  target_include_directories(midden_gc_${flavour}
    PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> PRIVATE src)
  target_link_libraries(midden_gc_${flavour}
    PUBLIC $<BUILD_INTERFACE:$<TARGET_NAME_IF_EXISTS:midden_flavour_${flavour}>> Threads::Threads)
  if(CMAKE_ADDR2LINE)
    target_compile_definitions(midden_gc_${flavour} PRIVATE
      MIDDEN_TOOLCHAIN_ADDR2LINE="${CMAKE_ADDR2LINE}")
  endif()
endforeach()

add_library(midden::gc ALIAS midden_gc_release)
target_sources(midden_gc_release PRIVATE ${c_api_sources})
# Whoever builds it gets the one unit that is fuzzed and benchmarked. The C API is a second, so that
# only a program that calls it links it.
set_target_properties(midden_gc_release PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
set_source_files_properties(${sources} PROPERTIES UNITY_GROUP collector)
set_source_files_properties(${c_api_sources} PROPERTIES UNITY_GROUP c_api)
# It may go into a shared object. With nothing to interpose, it is optimised as a program's code is.
set_target_properties(midden_gc_release PROPERTIES
  OUTPUT_NAME midden EXPORT_NAME gc POSITION_INDEPENDENT_CODE ON)
target_compile_options(midden_gc_release PRIVATE -fno-semantic-interposition)

if(MIDDEN_SUITE)
  add_library(midden_c_api_checked STATIC ${c_api_sources})
  target_link_libraries(midden_c_api_checked PUBLIC midden_gc_checked)
  target_compile_options(midden_c_api_checked PRIVATE -O0)

  target_compile_options(midden_gc_checked PRIVATE ${MIDDEN_COVERAGE_OPTIONS})
  # In parts, so that ci/planted has little to compile for each patch.
  set_target_properties(midden_gc_checked PROPERTIES UNITY_BUILD_BATCH_SIZE 7)
endif()

if(PROJECT_IS_TOP_LEVEL)
  add_subdirectory(examples)
endif()
