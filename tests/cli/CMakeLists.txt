# The two parts take about as long as each other, and run side by side.
set(judged "test_interop or test_pretrained or test_variants or test_reversal or test_gpu")
set(pytest ${HEED_PYTHON} -m pytest -q -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR})
add_test(NAME cli COMMAND ${pytest} -k "not (${judged})")
add_test(NAME cli_models COMMAND ${pytest} -k "${judged}")
set_tests_properties(cli cli_models PROPERTIES LABELS cli COST 100 ENVIRONMENT HEED_BIN=$<TARGET_FILE:heed>)
