# Settings of one of our own compiled targets. All are private, so none reaches a host. AS_HOST marks
# a program on the public C++ API alone, which gives no warning under -Wextra.
function(perfhist_configure target)
  set_target_properties(${target} PROPERTIES
    C_STANDARD 99 CXX_STANDARD 20 CXX_STANDARD_REQUIRED ON CXX_EXTENSIONS OFF
    POSITION_INDEPENDENT_CODE ON)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wconversion $<$<BOOL:${PERFHIST_WERROR}>:-Werror>)
  if(NOT ARGN STREQUAL AS_HOST)
    # The C structs and our private ones are given by designated initializers too, and have no defaults.
    target_compile_options(${target} PRIVATE -Wno-missing-field-initializers)
  endif()
  if(NOT CMAKE_CXX_COMPILER_ID STREQUAL GNU OR PERFHIST_LINT)
    return()
  endif()
  # g++ 12 sees an overlap in every "text" + std::string() at -O3 (GCC bug 105329).
  target_compile_options(${target} PRIVATE -Wno-restrict)
  # g++ 13 takes any reference that a function returns for one to a temporary argument.
  if(CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 13)
    target_compile_options(${target} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-Wno-dangling-reference>)
  endif()
  if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
    # It would clear each sample's structs with `rep stos`, whose start takes longer than all their stores.
    target_compile_options(${target} PRIVATE -mmemset-strategy=vector_loop:512:noalign,libcall:-1:noalign)
  endif()
endfunction()

# Sets `variable` to every file that matches the patterns, in this folder and below.
macro(perfhist_sources variable)
  file(GLOB_RECURSE ${variable} CONFIGURE_DEPENDS ${ARGN})
endmacro()

option(PERFHIST_UNITY "Compile each part, such as lib/read, as one unit." ON)

# Most of the time to compile or lint a file goes to its headers, so all files below a folder such as lib/read
# share that. Names in unnamed namespaces must then be unique among them.
function(perfhist_unite_folders target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${PERFHIST_UNITY} UNITY_BUILD_MODE GROUP)
  if(PERFHIST_PCH)
    target_precompile_headers(${target} PRIVATE ${PROJECT_SOURCE_DIR}/cmake/precompiled.hpp)
  endif()
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH folder)
    file(RELATIVE_PATH group ${PROJECT_SOURCE_DIR} ${folder})
    string(REGEX MATCH "^[^/]+(/[^/]+)?" group ${group})
    string(MAKE_C_IDENTIFIER ${group} group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()
