perfhist_catch_test(model_test perfhist::perfhist)
