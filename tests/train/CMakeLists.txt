if(NOT TARGET heed_translate)
  return()
endif()
heed_tests(train heed_train)
