find_package(Iconv REQUIRED)
find_package(LibArchive 3.4 REQUIRED)
find_package(ZLIB REQUIRED)
find_package(nlohmann_json 3.10 REQUIRED)

heed_layer(io USES text LIBRARIES Iconv::Iconv LibArchive::LibArchive ZLIB::ZLIB)
target_link_libraries(heed_io PUBLIC nlohmann_json::nlohmann_json)
