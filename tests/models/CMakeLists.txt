heed_tests(models heed_models heed_backend)
