heed_tests(base heed_base)
