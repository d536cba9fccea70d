heed_tests(translate heed_translate)
