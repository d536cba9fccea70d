heed_tests(text heed_text)
