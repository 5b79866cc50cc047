# A small binary with DWARF, so that a sweep over the allocations of libelf is short.
add_library(memory_fixture MODULE ../symbols/fixtures/library.c)
target_compile_options(memory_fixture PRIVATE -O0 -g -fno-sanitize=all)
target_link_options(memory_fixture PRIVATE -fno-sanitize=all)

add_executable(allocation_test allocation_test.cpp failing_allocator.cpp)
perfhist_configure(allocation_test)
target_link_libraries(allocation_test PRIVATE perfhist::perfhist)
add_test(NAME allocation COMMAND allocation_test profiles ${PROJECT_BINARY_DIR}/test/fuzz/seeds)
# It is the longest test, so it starts first even in a new tree.
set_tests_properties(allocation PROPERTIES FIXTURES_REQUIRED seeds COST 100)

add_test(NAME allocation_in_binaries COMMAND allocation_test binary $<TARGET_FILE:memory_fixture>)
