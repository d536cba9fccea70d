heed_tests(search heed_search heed_backend)
