# A program for each fuzz target. With PERFHIST_FUZZ it is libFuzzer's; otherwise it replays the files it is given.
set(seeds ${CMAKE_CURRENT_BINARY_DIR}/seeds)
add_test(NAME fuzz_seeds COMMAND Python3::Interpreter -B ${PROJECT_SOURCE_DIR}/test/support/samples.py ${seeds})
set_tests_properties(fuzz_seeds PROPERTIES FIXTURES_SETUP seeds)

add_library(fuzz_parsers OBJECT parsers.cpp tables.cpp)
set_target_properties(fuzz_parsers PROPERTIES UNITY_BUILD ${PERFHIST_UNITY})
perfhist_configure(fuzz_parsers)
target_include_directories(fuzz_parsers PRIVATE ${PROJECT_SOURCE_DIR}/lib)
target_link_libraries(fuzz_parsers PUBLIC perfhist::io perfhist::compiled)
if(NOT PERFHIST_FUZZ)
  target_compile_options(fuzz_parsers PRIVATE -O0)
endif()

add_library(fuzz_replay OBJECT replay.cpp)
perfhist_configure(fuzz_replay)

function(perfhist_fuzz_target name)
  add_executable(fuzz_${name} ${ARGN})
  perfhist_configure(fuzz_${name})
  if(PERFHIST_FUZZ)
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  else()
    target_link_libraries(fuzz_${name} PRIVATE fuzz_replay)
    add_test(NAME fuzz_${name} COMMAND fuzz_${name} ${seeds}/${name})
    set_tests_properties(fuzz_${name} PROPERTIES FIXTURES_REQUIRED seeds)
  endif()
endfunction()

foreach(parser IN ITEMS perf_file perf_pipe pprof gperftools folded perf_script stack_text heap_text symbol_lists jitdump go_table eh_frame
                          names debug_info otlp cpuprofile trace_events)
  perfhist_fuzz_target(${parser} target.cpp)
  target_compile_definitions(fuzz_${parser} PRIVATE PARSER=${parser})
  target_link_libraries(fuzz_${parser} PRIVATE fuzz_parsers)
endforeach()

perfhist_fuzz_target(abi abi.cpp)
target_link_libraries(fuzz_abi PRIVATE perfhist::static)
