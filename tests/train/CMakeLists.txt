heed_tests(train heed_train)
