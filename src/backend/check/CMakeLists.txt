heed_backend(check)
