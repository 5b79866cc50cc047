file(GLOB sources CONFIGURE_DEPENDS *.cpp boundary/*.cpp) # The bindings' folders may hold builds of their own.
add_library(perfhist_capi OBJECT ${sources})
perfhist_configure(perfhist_capi)
perfhist_unite_folders(perfhist_capi)
set_source_files_properties(${sources} PROPERTIES UNITY_GROUP capi)
set_target_properties(perfhist_capi PROPERTIES CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
target_compile_definitions(perfhist_capi PRIVATE PERFHIST_VERSION="${PROJECT_VERSION}")
target_link_libraries(perfhist_capi PRIVATE perfhist::compiled)

add_library(perfhist SHARED $<TARGET_OBJECTS:perfhist_capi>)
add_library(perfhist::perfhist ALIAS perfhist)
set_target_properties(perfhist PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR} LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/perfhist.map)
target_link_libraries(perfhist PRIVATE perfhist::io)
target_link_options(perfhist PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/perfhist.map
                                     LINKER:--as-needed
                                     LINKER:-z,now) # Binding a symbol in a signal's handler would take much stack.
if(NOT PERFHIST_SANITIZE) # Clang leaves a sanitizer's symbols for the program to define.
  target_link_options(perfhist PRIVATE LINKER:-z,defs)
endif()

add_library(perfhist_static STATIC $<TARGET_OBJECTS:perfhist_capi> $<TARGET_OBJECTS:perfhist_compiled>
                                   $<TARGET_OBJECTS:perfhist_io>)
add_library(perfhist::static ALIAS perfhist_static)
set_target_properties(perfhist_static PROPERTIES OUTPUT_NAME perfhist)
target_link_libraries(perfhist_static PRIVATE perfhist::core absl::strings ${PERFHIST_IO_LIBRARIES})

foreach(target IN ITEMS perfhist perfhist_static)
  target_include_directories(${target} INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
endforeach()
