find_package(Catch2 REQUIRED)
include(tools/python_test.cmake)

add_library(perfhist_test_main OBJECT support/main.cpp)
perfhist_configure(perfhist_test_main)
target_include_directories(perfhist_test_main PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(perfhist_test_main PUBLIC Catch2::Catch2)
target_compile_definitions(perfhist_test_main PUBLIC PERFHIST_CATCH_VERSION=${Catch2_VERSION_MAJOR})
target_compile_options(perfhist_test_main PRIVATE -O0 -fno-sanitize=all) # It holds only Catch2.

# One Catch2 program from every .cpp file of the current folder.
function(perfhist_catch_test name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(${name} ${sources})
  perfhist_configure(${name})
  perfhist_unite_folders(${name})
  # Test code is compiled often, so it never gets a release's optimisation. Assertions stay on.
  target_compile_options(${name} PRIVATE $<$<NOT:$<BOOL:${PERFHIST_QUICK}>>:-O0> -UNDEBUG)
  target_link_libraries(${name} PRIVATE perfhist_test_main ${ARGN})
  add_test(NAME ${name} COMMAND ${name})
endfunction()

# Names targets of other folders that the tests of the current folder run.
function(perfhist_tests_need)
  add_dependencies(area_${area} ${ARGN})
endfunction()

# Each folder is an area. Its name labels its tests, and the target area_NAME builds all that they need.
file(GLOB areas CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */CMakeLists.txt)
list(TRANSFORM areas REPLACE "/.*" "")
foreach(area IN LISTS areas)
  add_custom_target(area_${area} ALL)
  add_subdirectory(${area})
  set_property(DIRECTORY ${area} PROPERTY LABELS ${area})
  get_property(targets DIRECTORY ${area} PROPERTY BUILDSYSTEM_TARGETS)
  if(targets)
    perfhist_tests_need(${targets})
  endif()
endforeach()
