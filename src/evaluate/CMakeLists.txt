heed_layer(evaluate USES metrics translate LIBRARIES PkgConfig::re2)
