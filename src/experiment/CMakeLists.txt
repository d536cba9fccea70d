heed_layer(experiment USES train)
