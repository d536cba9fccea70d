heed_tests(search heed_search)
