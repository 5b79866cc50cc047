perfhist_python_tests()

# abidiff reads the types from debug information.
target_compile_options(perfhist_capi PRIVATE -gdwarf-4 -fdebug-prefix-map=${PROJECT_SOURCE_DIR}=.
                       $<$<CXX_COMPILER_ID:GNU>:-fno-var-tracking>)

foreach(release IN ITEMS 1.0 1.1 1.2)
  string(MAKE_C_IDENTIFIER host_${release} host)
  foreach(header IN ITEMS its our)
    add_executable(${host}_c_on_${header}_header ${release}/host.c)
    perfhist_configure(${host}_c_on_${header}_header)
    target_link_libraries(${host}_c_on_${header}_header PRIVATE perfhist::perfhist)
  endforeach()
  target_include_directories(${host}_c_on_its_header BEFORE PRIVATE ${release})

  add_executable(${host}_cpp ${release}/host.cpp)
  perfhist_configure(${host}_cpp)
  target_compile_options(${host}_cpp PRIVATE -O0)
  target_link_libraries(${host}_cpp PRIVATE perfhist::io)
endforeach()
target_link_libraries(host_1_1_cpp PRIVATE perfhist::compiled)
if(PERFHIST_SANITIZE) # Another sanitized copy of the core would take a minute to compile.
  target_link_libraries(host_1_0_cpp PRIVATE perfhist::compiled)
endif()
