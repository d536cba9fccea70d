heed_layer(evaluate USES metrics translate)
