heed_tests(backend heed_backend)
