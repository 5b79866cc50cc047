include(../tools/python_test.cmake)

perfhist_python_test(embedders)
perfhist_python_test(doc_blocks)
perfhist_python_test(install)
perfhist_python_test(demo)
# demo.sh runs the build tool in this build folder.
set_tests_properties(demo PROPERTIES RUN_SERIAL ON)
