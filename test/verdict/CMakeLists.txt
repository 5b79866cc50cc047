perfhist_python_tests()
perfhist_catch_test(verdict_test perfhist::io)
target_sources(verdict_test PRIVATE ../memory/failing_allocator.cpp)
target_include_directories(verdict_test PRIVATE ${PROJECT_SOURCE_DIR}/lib)
