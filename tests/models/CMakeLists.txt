heed_tests(models heed_models)
