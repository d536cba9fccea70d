find_package(PkgConfig REQUIRED)
find_package(nlohmann_json 3.10 REQUIRED)
pkg_check_modules(httplib REQUIRED IMPORTED_TARGET cpp-httplib)

heed_layer(server USES base text store translate report LIBRARIES nlohmann_json::nlohmann_json PkgConfig::httplib)
heed_embed(heed_server page.html page.js)
