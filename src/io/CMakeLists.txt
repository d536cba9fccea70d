find_package(Iconv REQUIRED)
find_package(ZLIB REQUIRED)
find_package(nlohmann_json 3.10 REQUIRED)
# libzip's own CMake package fails on Debian unless its command-line tools are installed too.
find_library(ZIP_LIBRARY zip REQUIRED)

heed_layer(io USES text LIBRARIES Iconv::Iconv ZLIB::ZLIB ${ZIP_LIBRARY})
target_link_libraries(heed_io PUBLIC nlohmann_json::nlohmann_json)
