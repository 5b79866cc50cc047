perfhist_catch_test(core_test perfhist::compiled)
