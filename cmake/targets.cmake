# Settings of one of our own compiled targets. All are private, so none reaches a host.
function(perfhist_configure target)
  set_target_properties(${target} PROPERTIES
    C_STANDARD 99 CXX_STANDARD 20 CXX_STANDARD_REQUIRED ON CXX_EXTENSIONS OFF
    POSITION_INDEPENDENT_CODE ON)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wconversion $<$<BOOL:${PERFHIST_WERROR}>:-Werror>
                         # Options are given by designated initializers, which name only what differs.
                         -Wno-missing-field-initializers)
endfunction()

# Sets `variable` to every file that matches the patterns, in this folder and below.
macro(perfhist_sources variable)
  file(GLOB_RECURSE ${variable} CONFIGURE_DEPENDS ${ARGN})
endmacro()
