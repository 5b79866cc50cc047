perfhist_python_tests()
# demo.sh runs the build tool in this build folder.
set_tests_properties(demo PROPERTIES RUN_SERIAL ON)
