heed_tests(autodiff heed_autodiff heed_backend)
