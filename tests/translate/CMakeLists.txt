if(NOT TARGET heed_translate)
  return()
endif()
heed_tests(translate heed_translate)
