heed_layer(nn USES autodiff)
