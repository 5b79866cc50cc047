include(../tools/python_test.cmake)

foreach(name IN ITEMS top_replay top_live)
  perfhist_python_test(${name})
  set_property(TEST ${name} APPEND PROPERTY ENVIRONMENT PERFHIST=${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/perfhist
               PYTHONPATH=${CMAKE_CURRENT_SOURCE_DIR}:${PROJECT_SOURCE_DIR}/test/cli:${PROJECT_SOURCE_DIR}/test/support)
  set_property(TEST ${name} PROPERTY TIMEOUT 300)
endforeach()
