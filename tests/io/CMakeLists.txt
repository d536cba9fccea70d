heed_tests(io heed_io)
