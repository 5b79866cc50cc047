# What applies only when perfhist is the top-level project.
option(BUILD_TESTING "Build the tests and benchmarks" ON)
option(PERFHIST_WERROR "Treat warnings as errors" ON)
option(PERFHIST_FUZZ "Build the fuzz targets with libFuzzer, which needs clang" OFF)
set(PERFHIST_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

if(PERFHIST_SANITIZE)
  add_compile_options(-fsanitize=${PERFHIST_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${PERFHIST_SANITIZE})
endif()

if(PERFHIST_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()
if(BUILD_TESTING)
  enable_testing()
endif()
