heed_tests(data heed_data)
target_sources(data_tests PRIVATE ${PROJECT_SOURCE_DIR}/examples/extending/interleaved.cpp)
