heed_layer(io USES text LIBRARIES Iconv::Iconv LibArchive::LibArchive PkgConfig::zlib)
target_link_libraries(heed_io PUBLIC nlohmann_json::nlohmann_json)
