# One C99 program from each *_test.c file.
add_library(perfhist_c_fixture OBJECT fixture.c recording.c)
perfhist_configure(perfhist_c_fixture)
target_link_libraries(perfhist_c_fixture PUBLIC perfhist::perfhist)

file(GLOB programs CONFIGURE_DEPENDS *_test.c)
foreach(source IN LISTS programs)
  cmake_path(GET source STEM name)
  add_executable(c_${name} ${source})
  perfhist_configure(c_${name})
  target_link_libraries(c_${name} PRIVATE perfhist_c_fixture)
  add_test(NAME c_${name} COMMAND c_${name})
endforeach()
target_compile_definitions(c_evlist_test PRIVATE EXPECTED_VERSION="${PROJECT_VERSION}")

set(header ${PROJECT_SOURCE_DIR}/include/perfhist/perfhist.h)
set(strict -pedantic -Wall -Wextra -Wpadded -Werror -fsyntax-only)
add_test(NAME header_is_c99 COMMAND ${CMAKE_C_COMPILER} -std=c99 ${strict} -x c ${header})
add_test(NAME header_is_cxx20 COMMAND ${CMAKE_CXX_COMPILER} -std=c++20 ${strict} -x c++ ${header})
add_test(NAME exports
         COMMAND ${CMAKE_COMMAND} -DNM=${CMAKE_NM} -DLIBRARY=$<TARGET_FILE:perfhist::perfhist> -DHEADER=${header}
                 -DVERSION_SCRIPT=${PROJECT_SOURCE_DIR}/capi/perfhist.map -DTESTS=${PROJECT_SOURCE_DIR}/test
                 -P ${CMAKE_CURRENT_SOURCE_DIR}/exports.cmake)

add_executable(c_write_host write_host.c)
perfhist_configure(c_write_host)
target_link_libraries(c_write_host PRIVATE perfhist_c_fixture)
perfhist_python_tests()
