find_package(nlohmann_json REQUIRED)

heed_tests(store heed_store heed_search nlohmann_json::nlohmann_json)
