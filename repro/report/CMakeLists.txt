add_library(midden_report STATIC outcome_json.cpp report.cpp runner_lines.cpp)
target_link_libraries(midden_report PUBLIC midden_scenario midden_support_base)
target_compile_options(midden_report PRIVATE -g1)
