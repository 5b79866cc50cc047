# Each case runs once, so that one that calls the library wrongly is noticed. No time is checked.
if(PERFHIST_SANITIZE)
  add_test(NAME bench_cases COMMAND ${CMAKE_COMMAND} -E echo
           "skipped 'the benchmarks are too large for sanitizers; `test/run.sh --full plain` runs it'")
  set_tests_properties(bench_cases PROPERTIES SKIP_REGULAR_EXPRESSION skipped)
else()
  perfhist_tests_need(perfhist_bench trial_programs)
  add_test(NAME bench_cases COMMAND perfhist_bench --benchmark_min_time=0)
endif()
