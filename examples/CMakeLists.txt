# Each C file here is a program on the C ABI. The profilers are loaded into one.
foreach(name IN ITEMS quickstart self_profile sigprof_report continuous_profiler cpus_of_entries flight_recorder)
  add_executable(${name} ${name}.c)
  perfhist_configure(${name})
  target_link_libraries(${name} PRIVATE perfhist::perfhist Threads::Threads rt)
endforeach()

set(shared profilers/collector.c profilers/endings.c profilers/own_threads.c profilers/signals.c)
add_library(cpu_profiler MODULE ${shared} profilers/cpu.c)
add_library(heap_profiler MODULE ${shared} profilers/heap.c profilers/allocators.c)
foreach(name IN ITEMS cpu heap)
  perfhist_configure(${name}_profiler)
  target_compile_options(${name}_profiler PRIVATE -fno-plt)
  target_link_libraries(${name}_profiler PRIVATE perfhist::perfhist Threads::Threads rt ${CMAKE_DL_LIBS})
  target_link_options(${name}_profiler PRIVATE LINKER:-z,now LINKER:--as-needed)
  set_target_properties(${name}_profiler PROPERTIES PREFIX "" OUTPUT_NAME ${name} INSTALL_RPATH $ORIGIN/..
                        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/perfhist)
endforeach()
# The compiler would turn a hook's malloc and memset into a call of the hook for calloc.
target_compile_options(heap_profiler PRIVATE -fno-builtin-malloc -fno-builtin-calloc -fno-builtin-free)

# These profile themselves. An optimised function may be inlined or have no frame, which hides its caller.
target_compile_options(self_profile PRIVATE -O0 -fno-omit-frame-pointer)
target_compile_options(sigprof_report PRIVATE -O0)
target_compile_options(continuous_profiler PRIVATE -O0)
target_compile_options(flight_recorder PRIVATE -O0)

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
