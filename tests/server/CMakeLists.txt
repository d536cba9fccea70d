heed_tests(server heed_server)
