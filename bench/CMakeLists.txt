find_package(benchmark REQUIRED)

# The scripts build their own copies. This target puts the sources under our warnings and linters.
add_library(trial_programs OBJECT trials/lua.c trials/malloc_loop.c trials/sqlite.c)
perfhist_configure(trial_programs)

perfhist_sources(sources *.cpp)
add_executable(perfhist_bench ${sources})
perfhist_configure(perfhist_bench)
perfhist_unite_folders(perfhist_bench)
target_link_libraries(perfhist_bench PRIVATE perfhist::perfhist absl::flat_hash_map benchmark::benchmark_main)

# A program of its own, as rings do more in a process that has unwound itself.
add_executable(unwind_bench unwind.c)
perfhist_configure(unwind_bench)
target_link_libraries(unwind_bench PRIVATE perfhist::perfhist ${CMAKE_DL_LIBS})
