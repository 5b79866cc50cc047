# Checks that HEADER, VERSION_SCRIPT and LIBRARY name the same functions, and that a C file of an area of TESTS uses each.
cmake_minimum_required(VERSION 3.21)

# Sets `variable` to the first group of each match of `pattern` in `text`.
function(find_names variable pattern text)
  string(REGEX MATCHALL "${pattern}" names "${text}")
  list(TRANSFORM names REPLACE "${pattern}" "\\1")
  set(${variable} ${names} PARENT_SCOPE)
endfunction()

function(expect_subset part whole complaint)
  list(REMOVE_ITEM part ${whole})
  if(part)
    message(SEND_ERROR "${complaint}: ${part}")
  endif()
endfunction()

file(READ ${HEADER} text)
find_names(declared "\nPH_API [^(]*[ *](ph_[a-z0-9_]+)\\(" "${text}")
if(NOT declared)
  message(FATAL_ERROR "No functions found in ${HEADER}")
endif()

file(READ ${VERSION_SCRIPT} text)
find_names(listed "[ \t](ph_[a-z0-9_]+)" "${text}")

execute_process(COMMAND ${NM} -D --defined-only ${LIBRARY} OUTPUT_VARIABLE text COMMAND_ERROR_IS_FATAL ANY)
# Type A is the name of a version node.
find_names(exported " [B-Za-z] ([^@\n]+)" "${text}")

file(GLOB sources ${TESTS}/*/*.c)
foreach(source IN LISTS sources)
  file(READ ${source} text)
  find_names(called "(ph_[a-z0-9_]+)\\(" "${text}")
  list(APPEND tested ${called})
endforeach()

expect_subset("${declared}" "${listed}" "Missing from the version script")
expect_subset("${listed}" "${declared}" "In the version script, but not in the header")
expect_subset("${declared}" "${exported}" "Not exported")
expect_subset("${exported}" "${declared}" "Exported, but not in the header")
expect_subset("${declared}" "${tested}" "Called by no C test")
