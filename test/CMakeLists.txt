find_package(Catch2 REQUIRED)
include(tools/python_test.cmake)

add_library(perfhist_test_main OBJECT support/main.cpp)
perfhist_configure(perfhist_test_main)
target_include_directories(perfhist_test_main PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(perfhist_test_main PUBLIC Catch2::Catch2)
target_compile_definitions(perfhist_test_main PUBLIC PERFHIST_CATCH_VERSION=${Catch2_VERSION_MAJOR})
target_compile_options(perfhist_test_main PRIVATE -O0)

# One Catch2 program from every .cpp file of the current folder.
function(perfhist_catch_test name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(${name} ${sources})
  perfhist_configure(${name})
  perfhist_unite_folders(${name})
  # Test code is compiled often and runs briefly. Assertions stay on.
  target_compile_options(${name} PRIVATE -O0 -UNDEBUG)
  target_link_libraries(${name} PRIVATE perfhist_test_main ${ARGN})
  add_test(NAME ${name} COMMAND ${name})
endfunction()

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite IN LISTS suites)
  cmake_path(GET suite PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
