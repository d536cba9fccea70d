heed_layer(experiment USES base text metrics models store translate report train)
