heed_layer(search USES models tokenizer)
