heed_layer(config USES backend models data)
