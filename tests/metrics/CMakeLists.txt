heed_tests(metrics heed_metrics nlohmann_json::nlohmann_json)
