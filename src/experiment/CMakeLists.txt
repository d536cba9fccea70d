heed_layer(experiment USES train LIBRARIES ${RE2_LIBRARY})
