include(../tools/python_test.cmake)
foreach(name IN ITEMS records threads damage corpus)
  perfhist_python_test(read_${name})
  set_property(TEST read_${name} APPEND PROPERTY ENVIRONMENT
               PYTHONPATH=${CMAKE_CURRENT_SOURCE_DIR}:${PROJECT_SOURCE_DIR}/test/support)
endforeach()
