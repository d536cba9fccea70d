find_package(EXPAT REQUIRED)
find_package(Iconv REQUIRED)
find_package(ZLIB REQUIRED)
find_package(nlohmann_json REQUIRED)
find_library(SENTENCEPIECE_LIBRARY sentencepiece REQUIRED)
find_library(SENTENCEPIECE_TRAIN_LIBRARY sentencepiece_train REQUIRED)
find_library(UTF8PROC_LIBRARY utf8proc REQUIRED)

heed_layer(text USES base LIBRARIES EXPAT::EXPAT Iconv::Iconv ZLIB::ZLIB nlohmann_json::nlohmann_json
           ${SENTENCEPIECE_TRAIN_LIBRARY} ${SENTENCEPIECE_LIBRARY} ${UTF8PROC_LIBRARY})
