heed_layer(autodiff USES tensor)
