heed_layer(interop USES checkpoint)
