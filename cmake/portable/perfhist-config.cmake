# The package of the portable build: perfhist::perfhist and perfhist::static. Neither needs C++.
get_filename_component(perfhist_root ${CMAKE_CURRENT_LIST_DIR}/../../.. ABSOLUTE)
if(NOT TARGET perfhist::perfhist)
  add_library(perfhist::perfhist SHARED IMPORTED)
  set_target_properties(perfhist::perfhist PROPERTIES IMPORTED_LOCATION ${perfhist_root}/lib/libperfhist.so.1)
  add_library(perfhist::static STATIC IMPORTED)
  set_target_properties(perfhist::static PROPERTIES IMPORTED_LOCATION ${perfhist_root}/lib/libperfhist.a
    INTERFACE_LINK_LIBRARIES
    "${perfhist_root}/lib/libperfhist_elf.so.1;${perfhist_root}/lib/libperfhist_iberty.so.1;dl;m;pthread")
  set_target_properties(perfhist::perfhist perfhist::static PROPERTIES
                        INTERFACE_INCLUDE_DIRECTORIES ${perfhist_root}/include)
endif()

foreach(perfhist_component IN LISTS perfhist_FIND_COMPONENTS)
  if(perfhist_FIND_REQUIRED_${perfhist_component} AND NOT TARGET perfhist::${perfhist_component})
    set(perfhist_FOUND FALSE)
    set(perfhist_NOT_FOUND_MESSAGE "The portable build has only the C ABI, and no perfhist::${perfhist_component}")
  endif()
endforeach()
