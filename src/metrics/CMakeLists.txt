heed_layer(metrics USES base LIBRARIES Eigen3::Eigen PkgConfig::libutf8proc)
