perfhist_catch_test(heap_test perfhist::compiled)

add_executable(heap_host_test host_test.c)
perfhist_configure(heap_host_test)
target_include_directories(heap_host_test PRIVATE ../c)
target_link_libraries(heap_host_test PRIVATE perfhist_c_fixture)
add_test(NAME heap_host_test COMMAND heap_host_test)

perfhist_tests_need(heap_profiler cpu_profiler)
perfhist_python_tests()
