find_package(EXPAT REQUIRED)
find_package(ICU REQUIRED COMPONENTS uc)

heed_layer(data USES tokenizer LIBRARIES EXPAT::EXPAT ICU::uc)
