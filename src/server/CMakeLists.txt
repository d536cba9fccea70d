find_package(PkgConfig REQUIRED)
pkg_check_modules(httplib REQUIRED IMPORTED_TARGET cpp-httplib)

heed_layer(server USES report LIBRARIES PkgConfig::httplib)
heed_embed(heed_server page.html page.js)
