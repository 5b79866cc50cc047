perfhist_python_tests()
