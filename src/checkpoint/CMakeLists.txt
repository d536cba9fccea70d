heed_layer(checkpoint USES config)
