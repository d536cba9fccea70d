if(NOT TARGET heed_translate)
  return()
endif()
heed_layer(train USES base text metrics tensor backend autodiff nn models data search store translate)
