heed_layer(translate USES backend search checkpoint data)
