perfhist_catch_test(requests_test perfhist::io)

add_executable(requests_host_test host_test.c)
perfhist_configure(requests_host_test)
target_include_directories(requests_host_test PRIVATE ../c)
target_link_libraries(requests_host_test PRIVATE perfhist_c_fixture)
add_test(NAME requests_host_test COMMAND requests_host_test)

# Its test builds its own copy. This target puts the source under our warnings and linters.
add_library(requests_server OBJECT server.c)
perfhist_configure(requests_server)

perfhist_python_tests()
# A test beside it would take the CPU from the server that it clocks.
set_tests_properties(real_server PROPERTIES RUN_SERIAL ON)
