heed_tests(config heed_config)
target_include_directories(config_tests PRIVATE ${PROJECT_SOURCE_DIR}/examples)
