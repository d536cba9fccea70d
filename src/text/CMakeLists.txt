find_library(RE2_LIBRARY re2 REQUIRED)
find_library(UTF8PROC_LIBRARY utf8proc REQUIRED)
find_package(ICU REQUIRED COMPONENTS uc)

heed_layer(text USES base LIBRARIES ${RE2_LIBRARY} ${UTF8PROC_LIBRARY} ICU::uc)
