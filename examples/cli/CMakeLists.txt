find_package(PkgConfig REQUIRED)
find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
pkg_check_modules(PERFHIST_CURSES REQUIRED IMPORTED_TARGET ncursesw)

perfhist_sources(sources *.cpp)
add_executable(perfhist_cli ${sources})
perfhist_configure(perfhist_cli)
perfhist_unite_folders(perfhist_cli)
# Each of these is alone in including a large library.
set_source_files_properties(flags/command_line.cpp browser/screen.cpp
                            PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_include_directories(perfhist_cli PRIVATE .)
target_link_libraries(perfhist_cli PRIVATE perfhist_report perfhist::perfhist perfhist::io CLI11::CLI11 fmt::fmt
                                           PkgConfig::PERFHIST_CURSES Threads::Threads ${CMAKE_DL_LIBS})

# The library is found relative to the program, so an installation works under any prefix and can be moved.
file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_target_properties(perfhist_cli PROPERTIES OUTPUT_NAME perfhist INSTALL_RPATH "$ORIGIN/${bin_to_lib}")
if(NOT CMAKE_CROSSCOMPILING AND NOT PERFHIST_SANITIZE)
  add_custom_command(TARGET perfhist_cli POST_BUILD BYPRODUCTS perfhist.1 COMMAND perfhist_cli --man > perfhist.1)
endif()
