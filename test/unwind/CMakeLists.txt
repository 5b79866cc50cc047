# The programs here are optimised and have no frame pointers, as those that hosts meet. A sanitizer's code would
# only be more to step through.
set(as_released -O2 -fomit-frame-pointer -fno-sanitize=all)

foreach(name IN ITEMS alpha omega)
  add_library(plugin_${name} MODULE plugin.c)
  perfhist_configure(plugin_${name})
  target_compile_definitions(plugin_${name} PRIVATE NAME=${name} FRAME=$<IF:$<STREQUAL:${name},alpha>,24,88>)
  target_compile_options(plugin_${name} PRIVATE ${as_released})
  target_link_options(plugin_${name} PRIVATE -fno-sanitize=all LINKER:--build-id,-z,lazy)
endforeach()

foreach(source IN ITEMS small_host.c steps_test.cpp garbage_test.c follow_test.c storm_test.cpp)
  cmake_path(GET source STEM name)
  add_executable(${name} ${source})
  perfhist_configure(${name})
  target_compile_options(${name} PRIVATE ${as_released})
  target_compile_definitions(${name} PRIVATE $<$<COMPILE_LANGUAGE:C>:_GNU_SOURCE=> ALPHA="$<TARGET_FILE:plugin_alpha>" OMEGA="$<TARGET_FILE:plugin_omega>")
  target_include_directories(${name} PRIVATE ../c)
  target_link_libraries(${name} PRIVATE perfhist_c_fixture ${CMAKE_DL_LIBS})
  target_link_options(${name} PRIVATE LINKER:-z,lazy)
  if(PERFHIST_SANITIZE) # The fixture is in C, whose checks call UBSan's library.
    target_link_options(${name} PRIVATE -fno-sanitize-undefined-trap-on-error)
  endif()
  add_dependencies(${name} plugin_alpha plugin_omega)
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77)
endforeach()

perfhist_tests_need(cpu_profiler)
perfhist_python_tests()
