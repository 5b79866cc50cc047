perfhist_catch_test(core_test perfhist::compiled)
perfhist_python_test(headers)
