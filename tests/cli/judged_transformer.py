"""A heed Transformer in PyTorch, whose variants are the code of `transformers` (Llama and T5) and of `entmax`."""

import json

import entmax
import safetensors.torch
import torch
import transformers
from transformers.models.llama import modeling_llama as llama
from transformers.models.t5 import modeling_t5 as t5

NORMALIZERS = {"softmax": torch.softmax, "sparsemax": entmax.sparsemax, "entmax15": entmax.entmax15}


class JudgedTransformer:
    """Needs RMS pre-norm, a gated feed-forward layer, head_dim and kv_heads, and rotary or relative positions."""

    def __init__(self, folder):
        self.model = json.loads((folder / "config.json").read_text())["model"]
        self.weights = safetensors.torch.load_file(folder / "model.safetensors")
        self.maps = {}

    def llama_config(self, side):
        stack = self.model[side]
        return transformers.LlamaConfig(
            hidden_size=self.model["dim"],
            intermediate_size=stack["ffn_dim"],
            num_attention_heads=stack["heads"],
            head_dim=stack["head_dim"],
            hidden_act={"swiglu": "silu", "geglu": "gelu"}[stack["activation"]],
        )

    def loaded(self, module, **names):
        module.load_state_dict({key.replace("__", "."): self.weights[name] for key, name in names.items()})
        return module

    def linear(self, name, x):
        return x @ self.weights[f"{name}.weight"].T + self.weights[f"{name}.bias"]

    def norm(self, name, x):
        return self.loaded(llama.LlamaRMSNorm(len(x[0]), self.model["norm_epsilon"]), weight=f"{name}.gain")(x)

    def feed_forward(self, side, name, x):
        parts = {"gate_proj": "gate", "up_proj": "in", "down_proj": "out"}
        names = {f"{theirs}__weight": f"{name}.{ours}.weight" for theirs, ours in parts.items()}
        return self.loaded(llama.LlamaMLP(self.llama_config(side)), **names)(x)

    def relative_bias(self, side, length):
        config = transformers.T5Config(num_heads=self.model[side]["heads"], is_decoder=side == "decoder")
        layer = t5.T5Attention(config, has_relative_attention_bias=True, layer_idx=0)
        self.loaded(layer.relative_attention_bias, weight=f"{side}.positions")
        return layer.compute_bias(length, length)

    def attend(self, side, name, x, source=None):
        stack = self.model[side]
        both = (
            [self.linear(f"{name}.qkv", x)]
            if source is None
            else [self.linear(f"{name}.query", x), self.linear(f"{name}.kv", source)]
        )
        heads = [head for part in both for head in part.split(stack["head_dim"], dim=1)]
        q, k, v = (torch.stack(part)[None] for part in (heads[: stack["heads"]], *halves(heads[stack["heads"] :])))
        bias = torch.zeros(len(x), len(k[0, 0]))
        if source is None and self.model["positions"] == "rotary":
            angles = llama.LlamaRotaryEmbedding(self.llama_config(side))(x, torch.arange(len(x))[None])
            q, k = llama.apply_rotary_pos_emb(q, k, *angles)
        elif source is None:
            bias = self.relative_bias(side, len(x))
        if source is None and side == "decoder":
            bias = bias + torch.full((len(x), len(x)), -1e4).triu(1)
        k, v = (llama.repeat_kv(part, stack["heads"] // stack["kv_heads"]) for part in (k, v))
        normalizer = NORMALIZERS[stack["self_attention" if source is None else "attention"]["normalizer"]]
        weights = normalizer(q @ k.mT / stack["head_dim"] ** 0.5 + bias, dim=-1)
        self.maps[side if source is None else "cross"] = weights[0].numpy()
        return self.linear(f"{name}.out", (weights @ v)[0].transpose(0, 1).flatten(1))

    def stack(self, side, ids, source=None):
        x = self.weights["embedding"][ids] * self.model["dim"] ** 0.5
        for layer in (f"{side}.layers.{index}" for index in range(self.model[side]["layers"])):
            x = x + self.attend(side, f"{layer}.self", self.norm(f"{layer}.self_norm", x))
            if source is not None:
                x = x + self.attend(side, f"{layer}.cross", self.norm(f"{layer}.cross_norm", x), source)
            x = x + self.feed_forward(side, f"{layer}.ffn", self.norm(f"{layer}.ffn_norm", x))
        return self.norm(f"{side}.final_norm", x)

    @torch.no_grad()
    def token_scores(self, source, target, start):
        """Both lists of ids end with the end token. This leaves the last layers' weights in `maps`."""
        hidden = self.stack("decoder", [start, *target[:-1]], self.stack("encoder", source))
        logits = hidden @ self.weights["embedding"].T + self.weights["output.bias"]
        return logits.log_softmax(-1)[range(len(target)), target].tolist()


def halves(items):
    return items[: len(items) // 2], items[len(items) // 2 :]
