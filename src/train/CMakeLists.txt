heed_layer(train USES base text metrics tensor backend autodiff nn models data search store translate report
           LIBRARIES ${CMAKE_DL_LIBS})
