perfhist_python_tests()
# A test beside it would take the CPU from the programs that it records.
set_tests_properties(run_command PROPERTIES RUN_SERIAL ON)
