find_package(Iconv REQUIRED)
find_package(ZLIB REQUIRED)
find_library(SENTENCEPIECE_LIBRARY sentencepiece REQUIRED)
find_library(SENTENCEPIECE_TRAIN_LIBRARY sentencepiece_train REQUIRED)

heed_tests(text heed_text Iconv::Iconv ZLIB::ZLIB ${SENTENCEPIECE_TRAIN_LIBRARY} ${SENTENCEPIECE_LIBRARY})
