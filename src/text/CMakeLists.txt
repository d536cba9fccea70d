find_library(UTF8PROC_LIBRARY utf8proc REQUIRED)
find_package(ICU REQUIRED COMPONENTS uc)

heed_layer(text USES base LIBRARIES ${UTF8PROC_LIBRARY} ICU::uc)
