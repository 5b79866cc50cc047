# Each C file here is a program on the C ABI, but for the heap and CPU profilers, which are loaded into one.
foreach(name IN ITEMS quickstart self_profile sigprof_report continuous_profiler cpus_of_entries flight_recorder)
  add_executable(${name} ${name}.c)
  perfhist_configure(${name})
  target_link_libraries(${name} PRIVATE perfhist::perfhist)
endforeach()
add_library(heap_profiler MODULE heap_profiler.c)
perfhist_configure(heap_profiler)
target_link_libraries(heap_profiler PRIVATE perfhist::perfhist)

add_library(cpu_profiler MODULE cpu_profiler/collector.c cpu_profiler/endings.c cpu_profiler/sampler.c
            cpu_profiler/signals.c)
perfhist_configure(cpu_profiler)
target_link_libraries(cpu_profiler PRIVATE perfhist::perfhist ${CMAKE_DL_LIBS})
target_link_options(cpu_profiler PRIVATE LINKER:-z,now)
set_target_properties(cpu_profiler PROPERTIES PREFIX "" OUTPUT_NAME cpu INSTALL_RPATH $ORIGIN/..
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/perfhist)

# These profile themselves. An optimised function may be inlined or have no frame, which hides its caller.
target_compile_options(self_profile PRIVATE -O0 -fno-omit-frame-pointer)
target_compile_options(sigprof_report PRIVATE -O0)
target_compile_options(continuous_profiler PRIVATE -O0)

add_subdirectory(header_only)
perfhist_configure(header_only AS_HOST)
target_compile_options(header_only PRIVATE -O0) # It holds all of the core, and runs briefly.
if(PERFHIST_SANITIZE) # Another sanitized copy of the core would take a minute to compile.
  target_compile_options(header_only PRIVATE -fno-sanitize=all)
endif()
add_subdirectory(cpp)
perfhist_configure(lock_profiler AS_HOST)
perfhist_configure(emulator AS_HOST)
perfhist_configure(page AS_HOST)
add_subdirectory(cli)
