perfhist_python_tests()

# abidiff reads the types from debug information.
if(NOT PERFHIST_SANITIZE)
  target_compile_options(perfhist_capi PRIVATE -gdwarf-4)
endif()

foreach(header IN ITEMS its our)
  add_executable(host_1_0_c_on_${header}_header 1.0/host.c)
  perfhist_configure(host_1_0_c_on_${header}_header)
  target_link_libraries(host_1_0_c_on_${header}_header PRIVATE perfhist::perfhist)
endforeach()
target_include_directories(host_1_0_c_on_its_header BEFORE PRIVATE 1.0)

add_executable(host_1_0_cpp 1.0/host.cpp)
perfhist_configure(host_1_0_cpp)
target_compile_options(host_1_0_cpp PRIVATE -O0)
target_link_libraries(host_1_0_cpp PRIVATE perfhist::io)
