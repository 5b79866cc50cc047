# A project of its own, on the compiled core. With perfhist::core in its place, it is header-only.
cmake_minimum_required(VERSION 3.21)
project(cpp_examples CXX)

if(NOT TARGET perfhist::compiled)
  find_package(perfhist REQUIRED COMPONENTS compiled io)
endif()
foreach(name IN ITEMS lock_profiler emulator)
  add_executable(${name} ${name}.cpp)
  target_link_libraries(${name} PRIVATE perfhist::compiled)
endforeach()

# Reading and writing need perfhist::io.
add_executable(page page.cpp)
target_link_libraries(page PRIVATE perfhist::io)
