heed_layer(evaluate USES metrics translate LIBRARIES ${RE2_LIBRARY})
