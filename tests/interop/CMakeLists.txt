heed_tests(interop heed_interop heed_search heed_backend)
