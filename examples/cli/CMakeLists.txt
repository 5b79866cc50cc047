find_package(PkgConfig REQUIRED)
find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
pkg_check_modules(PERFHIST_CURSES REQUIRED IMPORTED_TARGET ncursesw)

perfhist_sources(sources *.cpp)
add_executable(perfhist_cli ${sources})
perfhist_configure(perfhist_cli)
perfhist_unite_folders(perfhist_cli)
# Each of these is alone in including a large library.
set_source_files_properties(base/json.cpp flags/command_line.cpp browser/screen.cpp
                            PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
include(render/page/assets.cmake)
perfhist_embed_page(${CMAKE_CURRENT_BINARY_DIR}/page_assets.hpp)
target_include_directories(perfhist_cli PRIVATE . ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(perfhist_cli PRIVATE perfhist::perfhist CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json
                                           PkgConfig::PERFHIST_CURSES)

# The library is found relative to the program, so an installation works under any prefix and can be moved.
file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_target_properties(perfhist_cli PROPERTIES OUTPUT_NAME perfhist INSTALL_RPATH "$ORIGIN/${bin_to_lib}")
if(NOT CMAKE_CROSSCOMPILING AND NOT PERFHIST_SANITIZE)
  add_custom_command(TARGET perfhist_cli POST_BUILD BYPRODUCTS perfhist.1 COMMAND perfhist_cli --man > perfhist.1)
endif()
