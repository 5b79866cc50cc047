# The static library, as one way of adding reaches behind the C handles.
perfhist_catch_test(model_test perfhist::static perfhist::compiled)
target_include_directories(model_test PRIVATE ${PROJECT_SOURCE_DIR})
