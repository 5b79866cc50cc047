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
target_compile_definitions(perfhist_cli PRIVATE PERFHIST_VERSION="${PROJECT_VERSION}")
target_link_libraries(perfhist_cli PRIVATE perfhist::io absl::strings CLI11::CLI11 fmt::fmt-header-only
                                           PkgConfig::PERFHIST_CURSES ${CMAKE_DL_LIBS})
target_link_options(perfhist_cli PRIVATE LINKER:--as-needed) # Each library that is loaded slows the start.

set_target_properties(perfhist_cli PROPERTIES OUTPUT_NAME perfhist)
if(NOT CMAKE_CROSSCOMPILING AND NOT PERFHIST_SANITIZE)
  add_custom_command(TARGET perfhist_cli POST_BUILD BYPRODUCTS perfhist.1 COMMAND perfhist_cli --man > perfhist.1)
endif()
