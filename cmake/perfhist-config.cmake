# perfhist::perfhist, the shared C library, needs nothing else. The targets core, compiled, io and static
# are there for a project that has C++ enabled and Abseil and PCRE2 installed. Each name is also a component.
include(${CMAKE_CURRENT_LIST_DIR}/perfhist-c.cmake OPTIONAL)

if(CMAKE_CXX_COMPILER_LOADED AND NOT TARGET absl::hash)
  find_package(absl QUIET)
endif()
include(${CMAKE_CURRENT_LIST_DIR}/perfhist-pcre2.cmake)
if(TARGET absl::hash AND TARGET perfhist::pcre2)
  find_package(Threads REQUIRED)
  include(${CMAKE_CURRENT_LIST_DIR}/perfhist-cxx.cmake)
endif()

foreach(perfhist_component IN LISTS perfhist_FIND_COMPONENTS)
  if(perfhist_FIND_REQUIRED_${perfhist_component} AND NOT TARGET perfhist::${perfhist_component})
    set(perfhist_FOUND FALSE)
    set(perfhist_NOT_FOUND_MESSAGE "perfhist::${perfhist_component} is not installed, or needs C++, Abseil and PCRE2")
  endif()
endforeach()
