heed_layer(data USES base text)
