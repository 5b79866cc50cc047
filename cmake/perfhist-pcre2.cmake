# Makes the target perfhist::pcre2, if PCRE2 is installed. Debian has no CMake package of it, and the core
# must not need pkg-config.
find_path(PERFHIST_PCRE2_INCLUDE_DIR pcre2.h)
find_library(PERFHIST_PCRE2_LIBRARY pcre2-8)
if(PERFHIST_PCRE2_INCLUDE_DIR AND PERFHIST_PCRE2_LIBRARY AND NOT TARGET perfhist::pcre2)
  add_library(perfhist::pcre2 UNKNOWN IMPORTED)
  set_target_properties(perfhist::pcre2 PROPERTIES IMPORTED_LOCATION ${PERFHIST_PCRE2_LIBRARY}
                        INTERFACE_INCLUDE_DIRECTORIES ${PERFHIST_PCRE2_INCLUDE_DIR})
endif()
