include(../tools/python_test.cmake)

foreach(name IN ITEMS cli_table cli_callchains cli_streams cli_diff cli_filters cli_bad_input cli_like_perf)
  perfhist_python_test(${name})
  set_property(TEST ${name} APPEND PROPERTY ENVIRONMENT PERFHIST=${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/perfhist
               PYTHONPATH=${CMAKE_CURRENT_SOURCE_DIR}:${PROJECT_SOURCE_DIR}/test/support)
endforeach()
