find_library(UTF8PROC_LIBRARY utf8proc REQUIRED)

heed_layer(text USES base LIBRARIES ${UTF8PROC_LIBRARY})
