add_test(NAME cli COMMAND ${HEED_PYTHON} -m pytest -q -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties(cli PROPERTIES LABELS cli ENVIRONMENT HEED_BIN=$<TARGET_FILE:heed>)
