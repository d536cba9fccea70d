heed_tests(nn heed_nn heed_backend)
