perfhist_sources(sources *.cpp)
add_library(perfhist SHARED ${sources})
add_library(perfhist::perfhist ALIAS perfhist)
perfhist_configure(perfhist)
perfhist_unite_folders(perfhist)
set_target_properties(perfhist PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}
  CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON
  LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/perfhist.map)
target_include_directories(perfhist PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                           $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_definitions(perfhist PRIVATE PERFHIST_VERSION="${PROJECT_VERSION}")
target_link_libraries(perfhist PRIVATE perfhist::io)
target_link_options(perfhist PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/perfhist.map
                                     LINKER:--as-needed)
if(NOT PERFHIST_SANITIZE) # Clang leaves a sanitizer's symbols for the program to define.
  target_link_options(perfhist PRIVATE LINKER:-z,defs)
endif()
install(TARGETS perfhist)
