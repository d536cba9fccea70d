heed_layer(translate USES search checkpoint)
