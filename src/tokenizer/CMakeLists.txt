heed_layer(tokenizer USES io LIBRARIES ${SENTENCEPIECE_TRAIN_LIBRARY} ${SENTENCEPIECE_LIBRARY})
if(sentencepiece_VERSION VERSION_LESS 0.1.97)
  target_compile_definitions(heed_tokenizer PRIVATE HEED_SENTENCEPIECE_0_1_96)
endif()
