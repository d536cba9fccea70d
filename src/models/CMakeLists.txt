heed_layer(models USES nn)
