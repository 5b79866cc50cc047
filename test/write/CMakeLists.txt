perfhist_catch_test(write_test perfhist::io)
