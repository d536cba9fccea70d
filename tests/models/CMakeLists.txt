heed_tests(models heed_models heed_backend)

# These take longer than all the other unit tests together, so two halves run side by side.
add_test(NAME models_2 COMMAND models_tests)
set_tests_properties(models PROPERTIES COST 50 ENVIRONMENT "GTEST_TOTAL_SHARDS=2;GTEST_SHARD_INDEX=0")
set_tests_properties(models_2 PROPERTIES COST 50 ENVIRONMENT "GTEST_TOTAL_SHARDS=2;GTEST_SHARD_INDEX=1" LABELS unit)
