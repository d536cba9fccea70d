heed_tests(tensor heed_backend)
