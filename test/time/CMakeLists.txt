perfhist_python_tests()
perfhist_catch_test(timeline_test perfhist::io)
# A test beside it would take the CPU from the programs that it clocks.
set_tests_properties(real_waits PROPERTIES RUN_SERIAL ON)
