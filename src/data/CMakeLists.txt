find_package(EXPAT REQUIRED)

heed_layer(data USES tokenizer LIBRARIES EXPAT::EXPAT)
