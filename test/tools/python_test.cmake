find_package(Python3 3.9 REQUIRED COMPONENTS Interpreter)

# A test from the unittest cases of NAME_test.py in the current folder. It shows as skipped if any case is.
function(perfhist_python_test name)
  add_test(NAME ${name} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
           COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/harness.py ${name}_test.py)
  # A C program that links a sanitized library must be sanitized too.
  if(PERFHIST_SANITIZE)
    set(sanitize -fsanitize=${PERFHIST_SANITIZE})
  endif()
  set(environment
      PYTHONPATH=${CMAKE_CURRENT_SOURCE_DIR}:${PROJECT_SOURCE_DIR}/test/support
      PERFHIST=${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/perfhist CMAKE=${CMAKE_COMMAND}
      PERFHIST_BUILD=${PROJECT_BINARY_DIR} PERFHIST_VERSION=${PROJECT_VERSION}
      "PERFHIST_CC='${CMAKE_C_COMPILER}' ${sanitize}" "PERFHIST_CXX='${CMAKE_CXX_COMPILER}'")
  # A test with a working directory of its own does not inherit its folder's label.
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${environment}" SKIP_RETURN_CODE 77 LABELS ${area})
endfunction()

# One for each *_test.py of the current folder. They may run the command, and link the shared library.
function(perfhist_python_tests)
  perfhist_tests_need(perfhist_cli perfhist)
  file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *_test.py)
  list(TRANSFORM modules REPLACE "_test.py$" "")
  foreach(name IN LISTS modules)
    perfhist_python_test(${name})
  endforeach()
endfunction()
