heed_tests(config heed_config)
