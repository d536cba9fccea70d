heed_tests(api heed::heed)
