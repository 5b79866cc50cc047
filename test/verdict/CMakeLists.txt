perfhist_python_tests()
perfhist_catch_test(verdict_test perfhist_report perfhist::perfhist)
