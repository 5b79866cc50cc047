# A project of its own, on the header-only core. It needs only Abseil and PCRE2.
cmake_minimum_required(VERSION 3.21)
project(header_only CXX)

if(NOT TARGET perfhist::core)
  find_package(perfhist REQUIRED COMPONENTS core)
endif()
add_executable(header_only interpreter.cpp main.cpp)
target_link_libraries(header_only PRIVATE perfhist::core)
