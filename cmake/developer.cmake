# What applies only when perfhist is the top-level project.
option(BUILD_TESTING "Build the tests and benchmarks" ON)
option(PERFHIST_WERROR "Treat warnings as errors, as the presets do" OFF)
option(PERFHIST_LINT "Leave out the flags that clang-tidy does not know" OFF)
option(PERFHIST_FUZZ "Build the fuzz targets with libFuzzer, which needs clang" OFF)
option(PERFHIST_CCACHE "Compile through ccache, if it is installed" OFF)
option(PERFHIST_QUICK "Build sooner: link with lld, if it is installed, and give g++ more memory" OFF)
option(PERFHIST_PCH "Precompile the standard headers, which pays when PERFHIST_UNITY is off" OFF)
set(PERFHIST_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

find_program(PERFHIST_CCACHE_PROGRAM ccache)
if(PERFHIST_CCACHE AND PERFHIST_CCACHE_PROGRAM)
  # All checkouts share their results, so neither the commands nor __FILE__ may depend on the checkout's path.
  foreach(language IN ITEMS C CXX)
    set(CMAKE_${language}_COMPILER_LAUNCHER env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR}
        CCACHE_SLOPPINESS=pch_defines,time_macros,locale ${PERFHIST_CCACHE_PROGRAM})
  endforeach()
  add_compile_options(-fmacro-prefix-map=${PROJECT_SOURCE_DIR}/=)
endif()

find_program(PERFHIST_LLD_PROGRAM ld.lld)
if(PERFHIST_QUICK AND PERFHIST_LLD_PROGRAM)
  add_link_options($<$<LINK_LANGUAGE:CXX>:-fuse-ld=lld>) # The fixtures, which are in C, stay as GNU ld lays them out.
endif()
if(PERFHIST_QUICK AND CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  # Its garbage collector then starts at 1 GiB, which most units never reach.
  add_compile_options($<$<COMPILE_LANGUAGE:CXX>:--param=ggc-min-heapsize=1048576>)
  # At -Og, g++ 12 takes the move of a long string for an overflow of its short buffer.
  add_compile_options(-Wno-stringop-overflow)
endif()

if(PERFHIST_LINT) # The core's bodies are linted in perfhist::compiled, and not again in each header-only host.
  add_compile_definitions(PERFHIST_COMPILED)
endif()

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
