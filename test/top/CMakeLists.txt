perfhist_python_tests()
perfhist_tests_need(live_apps)

# The tests build their own copies. This target puts the sources under our warnings and linters.
add_library(top_programs OBJECT can_sample.c filtered.c plugin.c workload.c)
perfhist_configure(top_programs)
