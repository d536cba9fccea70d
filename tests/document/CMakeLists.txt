heed_tests(document heed_document)
