heed_layer(translate USES base text metrics models search store)
