find_package(PkgConfig REQUIRED)
pkg_check_modules(httplib REQUIRED IMPORTED_TARGET cpp-httplib)
find_library(UTF8PROC_LIBRARY utf8proc REQUIRED)

heed_layer(server USES document report LIBRARIES PkgConfig::httplib ${UTF8PROC_LIBRARY})
heed_embed(heed_server assets *)
