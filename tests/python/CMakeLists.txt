if(HEED_PYTHON_PACKAGE)
  add_test(NAME python COMMAND ${HEED_PYTHON} -m pytest -q -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(python PROPERTIES LABELS python COST 50 ENVIRONMENT PYTHONPATH=${PROJECT_BINARY_DIR}/python)
endif()
