perfhist_sources(sources arch/*.cpp unwind/*.cpp self/*.cpp read/*.cpp analysis/waits/*.cpp analysis/timeline/*.cpp
                  analysis/requests/*.cpp write/stored/*.cpp write/write.cpp)
perfhist_sources(report_sources analysis/base/*.cpp analysis/lines/*.cpp analysis/summary/*.cpp
                 analysis/verdict/*.cpp write/*.cpp)
perfhist_sources(json_sources read/json/*.cpp)
list(REMOVE_ITEM sources ${json_sources})
list(APPEND report_sources ${json_sources})
perfhist_sources(codec_sources codec/*.cpp)
perfhist_sources(object_sources objects/*.cpp)
perfhist_sources(dwarf_sources objects/dwarf/*.cpp)
perfhist_sources(annotate_sources analysis/annotate/*.cpp)
set(here ${CMAKE_CURRENT_SOURCE_DIR})
if(NOT PERFHIST_ELF)
  list(APPEND sources ${here}/objects/base/regular_file.cpp ${here}/objects/find/process.cpp
                      ${here}/objects/base/build_id.cpp ${here}/objects/find/running_module.cpp
                      ${here}/minimal/unsupported.cpp ${here}/minimal/no_elf.cpp ${here}/minimal/no_annotation.cpp)
elseif(PERFHIST_MINIMAL)
  list(REMOVE_ITEM object_sources ${dwarf_sources})
  list(APPEND sources ${object_sources} ${here}/minimal/unsupported.cpp ${here}/minimal/no_dwarf.cpp
                      ${here}/minimal/no_annotation.cpp)
  set(modules zlib libelf)
else()
  list(APPEND sources ${object_sources} ${codec_sources} ${annotate_sources})
  # Only their headers: the disassemblers are loaded when they are needed.
  find_path(PERFHIST_ZYDIS Zydis/Zydis.h REQUIRED)
  find_path(PERFHIST_CAPSTONE capstone/capstone.h REQUIRED)
  find_path(PERFHIST_DWARF dwarf.h REQUIRED) # Only its constants.
  set(modules libzstd zlib liblzma libelf)
endif()

if(PERFHIST_REPORTS OR PERFHIST_COMMAND)
  list(APPEND sources ${report_sources})
  list(REMOVE_DUPLICATES sources)
  find_package(fmt REQUIRED)
  find_package(nlohmann_json REQUIRED)
  # As headers, so that a host needs no further library.
  set(report_headers fmt::fmt-header-only nlohmann_json::nlohmann_json)
  include(write/page/assets.cmake)
  perfhist_embed_page(${CMAKE_CURRENT_BINARY_DIR}/page_assets.hpp)
else()
  list(APPEND sources ${here}/minimal/no_reports.cpp)
endif()

find_path(PERFHIST_PROTOZERO protozero/pbf_reader.hpp REQUIRED)
if(PERFHIST_ELF)
  find_package(PkgConfig REQUIRED)
  pkg_check_modules(PERFHIST_LIBRARIES REQUIRED ${modules})
  find_library(PERFHIST_LIBIBERTY libiberty.a REQUIRED)
  set(libraries ${PERFHIST_LIBRARIES_LINK_LIBRARIES} ${PERFHIST_LIBIBERTY} ${CMAKE_DL_LIBS}
                -Wl,--exclude-libs,libiberty.a) # Or a host's shared object would export its names.
endif()

add_library(perfhist_io STATIC ${sources})
add_library(perfhist::io ALIAS perfhist_io)
perfhist_configure(perfhist_io)
perfhist_unite_folders(perfhist_io)
set_target_properties(perfhist_io PROPERTIES CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
target_include_directories(perfhist_io PRIVATE . ${CMAKE_CURRENT_BINARY_DIR})
# Each of these is alone in including a large library, or large data.
foreach(folder IN ITEMS stored page)
  perfhist_sources(group write/${folder}/*.cpp)
  set_source_files_properties(${group} PROPERTIES UNITY_GROUP lib_write_${folder})
endforeach()
# OTLP's schema has pprof's names for other numbers.
perfhist_sources(group read/otlp/*.cpp)
set_source_files_properties(${group} PROPERTIES UNITY_GROUP lib_read_otlp)
# With two parsers in one unit, g++ stops inlining their lexer.
set_source_files_properties(${json_sources} write/base/json.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
# As a target that comes last, because these folders may also hold another Abseil than the host's.
add_library(perfhist_other_headers INTERFACE IMPORTED)
target_include_directories(perfhist_other_headers INTERFACE ${PERFHIST_PROTOZERO} ${PERFHIST_LIBRARIES_INCLUDE_DIRS}
                           ${PERFHIST_ZYDIS} ${PERFHIST_CAPSTONE} ${PERFHIST_DWARF})
target_link_libraries(perfhist_other_headers INTERFACE ${report_headers})
target_link_libraries(perfhist_io PUBLIC perfhist::compiled PRIVATE absl::strings ${libraries} $<BUILD_INTERFACE:perfhist_other_headers>)
set(PERFHIST_IO_LIBRARIES ${libraries} PARENT_SCOPE)

if(PROJECT_IS_TOP_LEVEL AND BUILD_TESTING AND NOT PERFHIST_MINIMAL)
  # Keeps them under our warnings and linters.
  perfhist_sources(minimal_sources minimal/*.cpp)
  add_library(perfhist_minimal_parts OBJECT ${minimal_sources})
  perfhist_unite_folders(perfhist_minimal_parts)
  perfhist_configure(perfhist_minimal_parts)
  target_include_directories(perfhist_minimal_parts PRIVATE .)
  target_link_libraries(perfhist_minimal_parts PRIVATE perfhist::compiled)
endif()
