cmake_minimum_required(VERSION 3.21)
project(perfhist VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "The analysis half of Linux perf, as a library")

include(GNUInstallDirs)
include(cmake/targets.cmake)

if(PROJECT_IS_TOP_LEVEL)
  include(cmake/developer.cmake)
endif()

find_package(absl REQUIRED)
add_library(perfhist_core INTERFACE)
add_library(perfhist::core ALIAS perfhist_core)
target_compile_features(perfhist_core INTERFACE cxx_std_20)
target_include_directories(perfhist_core INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                                   $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(perfhist_core INTERFACE absl::flat_hash_set absl::hash)
install(DIRECTORY include/perfhist TYPE INCLUDE)

add_subdirectory(lib)
add_subdirectory(capi)
add_subdirectory(examples)

if(PROJECT_IS_TOP_LEVEL AND BUILD_TESTING)
  add_subdirectory(test)
  add_subdirectory(bench)
endif()
