# Text, JSON and the page. They call the C ABI, and ph_evlist__write() calls them.
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)

perfhist_sources(sources *.cpp)
add_library(perfhist_report STATIC ${sources})
perfhist_configure(perfhist_report)
perfhist_unite_folders(perfhist_report)
# The command links only these, and gets its reports through the C ABI.
perfhist_sources(shared_sources base/*.cpp model/*.cpp text/*.cpp)
set_source_files_properties(${shared_sources} PROPERTIES UNITY_GROUP lib_report_shared)
set_source_files_properties(base/json.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON) # Alone in including nlohmann's.
set_target_properties(perfhist_report PROPERTIES CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
include(page/assets.cmake)
perfhist_embed_page(${CMAKE_CURRENT_BINARY_DIR}/page_assets.hpp)
target_include_directories(perfhist_report PUBLIC .. ../../include PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_compile_definitions(perfhist_report PUBLIC $<TARGET_PROPERTY:perfhist_core,INTERFACE_COMPILE_DEFINITIONS>)
# As headers, so that a host needs no further library.
target_link_libraries(perfhist_report PRIVATE fmt::fmt-header-only nlohmann_json::nlohmann_json Threads::Threads)
