perfhist_python_tests()

# The record scripts build their own copies. These targets put the sources under our warnings and linters.
add_library(waits OBJECT waits/waits.c)
perfhist_configure(waits)
target_compile_definitions(waits PRIVATE _GNU_SOURCE)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  add_library(branchrec OBJECT branchrec/branchrec.c branchrec/demo.c)
  perfhist_configure(branchrec)
  target_compile_definitions(branchrec PRIVATE _GNU_SOURCE VARIANT=1)
endif()
