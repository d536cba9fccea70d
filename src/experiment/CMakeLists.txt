heed_layer(experiment USES train LIBRARIES PkgConfig::re2)
