heed_layer(base LIBRARIES spdlog::spdlog Threads::Threads PkgConfig::libxxhash)
target_link_libraries(heed_base PUBLIC fmt::fmt)
target_compile_definitions(heed_base PUBLIC HEED_VERSION="${PROJECT_VERSION}")
