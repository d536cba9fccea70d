add_test(NAME scripts COMMAND ${HEED_PYTHON} -m pytest -q -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties(scripts PROPERTIES LABELS scripts ENVIRONMENT HEED_BIN=$<TARGET_FILE:heed>)
