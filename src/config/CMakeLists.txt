heed_layer(config USES models data)
