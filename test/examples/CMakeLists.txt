perfhist_python_tests()
# demo.sh runs the build tool in this build folder.
set_tests_properties(demo PROPERTIES RUN_SERIAL ON)

# They run every example, and install every library.
foreach(folder IN ITEMS . cpp header_only)
  get_property(programs DIRECTORY ${PROJECT_SOURCE_DIR}/examples/${folder} PROPERTY BUILDSYSTEM_TARGETS)
  perfhist_tests_need(${programs})
endforeach()
perfhist_tests_need(perfhist_static perfhist_io perfhist_compiled)
