find_package(nlohmann_json 3.10 REQUIRED)
# libzip's own CMake package fails on Debian unless its command-line tools are installed too.
find_library(ZIP_LIBRARY zip REQUIRED)

heed_layer(store USES text models LIBRARIES nlohmann_json::nlohmann_json ${ZIP_LIBRARY})
