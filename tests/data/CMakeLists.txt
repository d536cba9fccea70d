heed_tests(data heed_data)
