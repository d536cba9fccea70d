heed_tests(interop heed_interop heed_search heed_backend)
target_sources(interop_tests PRIVATE ${PROJECT_SOURCE_DIR}/examples/extending/toy_importer.cpp)
