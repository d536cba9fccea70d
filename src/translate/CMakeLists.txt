if(NOT TARGET heed_search OR NOT TARGET heed_store)
  return()
endif()
heed_layer(translate USES base text metrics models search store)
