find_package(PkgConfig REQUIRED)
pkg_check_modules(gumbo REQUIRED IMPORTED_TARGET gumbo)
pkg_check_modules(md4c REQUIRED IMPORTED_TARGET md4c)

heed_layer(document USES translate LIBRARIES PkgConfig::gumbo PkgConfig::md4c ${RE2_LIBRARY})
