find_library(UTF8PROC_LIBRARY utf8proc REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)

heed_layer(metrics USES base LIBRARIES Eigen3::Eigen ${UTF8PROC_LIBRARY})
