include(../tools/python_test.cmake)

perfhist_python_test(perf_parity)
perfhist_python_test(rebuilt_binary)
perfhist_python_test(branches)
