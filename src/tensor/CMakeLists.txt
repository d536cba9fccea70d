heed_layer(tensor USES base)
