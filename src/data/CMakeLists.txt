heed_layer(data USES tokenizer LIBRARIES PkgConfig::expat ICU::uc)
