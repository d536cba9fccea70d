"""JoeyNMT's description of one of heed's models."""

from typing import Any


def joey_model_config(model: Any) -> dict[str, Any]:
    dim, stack = model["dim"], model["encoder"]
    shared = {"num_layers": stack["layers"], "hidden_size": dim, "dropout": model["dropout"]}
    if stack["type"] == "rnn":
        shared |= {"type": "recurrent", "rnn_type": stack["cell"], "embeddings": {"embedding_dim": dim}}
        encoder = shared | {"hidden_size": dim // 2, "bidirectional": True}
        decoder = shared | {"num_layers": model["decoder"]["layers"], "attention": "bahdanau", "input_feeding": True}
        decoder |= {"init_hidden": "bridge", "hidden_dropout": model["dropout"]}
    else:
        shared |= {"type": "transformer", "num_heads": stack["heads"], "ff_size": stack["ffn_dim"], "layer_norm": "pre"}
        encoder = decoder = shared | {"embeddings": {"embedding_dim": dim, "scale": True}}
    return {"encoder": encoder, "decoder": decoder, "tied_embeddings": True, "tied_softmax": True}
