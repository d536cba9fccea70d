"""Trains heed's models as built from PyTorch's modules, and prints each step's loss and gradient norm.

    python tests/train/make_twin_fixture.py > tests/train/twin.txt

It needs PyTorch 2.9 or later. twin_test.cpp has the same models, weights and batches.
"""

import functools
import math
import re
from collections.abc import Callable
from typing import Any
from unittest import mock

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils import rnn

DIM, HEADS, FFN, WORDS = 8, 2, 11, 13
PAD, START, END, FIRST_WORD = range(4)
RATE = 0.02
# Some steps have a larger norm, and some a smaller.
CLIP = 0.21

# From the names of PyTorch's parameters to heed's, in this order.
RENAMINGS = [
    (r"self_attn\.in_proj_", "self.qkv."),
    (r"self_attn\.out_proj", "self.out"),
    (r"multihead_attn\.out_proj", "cross.out"),
    (r"linear1", "ffn.in"),
    (r"linear2", "ffn.out"),
    (r"norm1", "self_norm"),
    (r"^(decoder.*)norm2", r"\1cross_norm"),
    (r"norm[23]", "ffn_norm"),
    (r"\.norm\.", ".final_norm."),
    (r"norm\.weight", "norm.gain"),
    (r"^encoder\.(\w+_l\d)$", r"encoder.\1.forward"),
    (r"_reverse", ".backward"),
    (r"(weight|bias)_ih_l(\d)(.*)", r"layers.\2\3.input.\1"),
    (r"(weight|bias)_hh_l(\d)(.*)", r"layers.\2\3.state.\1"),
]


class Weights(dict[str, Tensor]):
    """Under heed's names, each made at its first use."""

    def named(self, name: str, *shape: int) -> Tensor:
        if name not in self:
            i = torch.arange(math.prod(shape), dtype=torch.float64)
            values = int(name.endswith("gain")) + 0.3 * torch.sin(sum(name.encode()) + 0.37 * i * i)
            self[name] = values.float().double().reshape(shape).requires_grad_()
        return self[name]

    def linear(self, name: str, x: Tensor, bias: bool = True) -> Tensor:
        weight = self.named(f"{name}.weight", DIM, x.shape[-1])
        return functional.linear(x, weight, self.named(f"{name}.bias", DIM) if bias else None)

    def for_torch(self, name: str, shape: torch.Size) -> Tensor:
        for pattern, replacement in RENAMINGS:
            name = re.sub(pattern, replacement, name)
        if name == "decoder.layers.0.input.weight":
            return torch.cat([self.named(part, shape[0], DIM) for part in (name, "decoder.feed_output.weight")], 1)
        if "multihead_attn" in name:
            query, keys_values = (name.replace("multihead_attn.in_proj_", f"cross.{part}.") for part in ("query", "kv"))
            return torch.cat([self.named(query, DIM, *shape[1:]), self.named(keys_values, 2 * DIM, *shape[1:])])
        return self.named(name, *shape)

    def call(self, side: str, module: nn.Module, *arguments: Any, **options: Any) -> Any:
        own = {name: self.for_torch(f"{side}.{name}", value.shape) for name, value in module.named_parameters()}
        return torch.func.functional_call(module, own, arguments, options)


# From the embedded source, its padding and the embedded target to the vectors that predict the next tokens.
Model = Callable[[Weights, Tensor, Tensor, Tensor], Tensor]


def with_positions(x: Tensor) -> Tensor:
    angles = torch.arange(x.shape[1])[:, None] / 10000 ** (torch.arange(0, DIM, 2) / DIM)
    return x + torch.cat([angles.sin(), angles.cos()], 1)


def transformer(weights: Weights, source: Tensor, padding: Tensor, target: Tensor) -> Tensor:
    options = {"dropout": 0, "batch_first": True, "norm_first": True}
    layer = nn.TransformerEncoderLayer(DIM, HEADS, FFN, **options)
    encoder = nn.TransformerEncoder(layer, 2, nn.LayerNorm(DIM), enable_nested_tensor=False)
    decoder = nn.TransformerDecoder(nn.TransformerDecoderLayer(DIM, HEADS, FFN, **options), 2, nn.LayerNorm(DIM))
    memory = weights.call("encoder", encoder, with_positions(source), src_key_padding_mask=padding)
    causal = nn.Transformer.generate_square_subsequent_mask(target.shape[1])
    return weights.call("decoder", decoder, with_positions(target), memory, causal, memory_key_padding_mask=padding)


def recurrent(
    kind: type[nn.RNNBase], layers: int, weights: Weights, source: Tensor, padding: Tensor, target: Tensor
) -> Tensor:
    lengths = (~padding).sum(1)
    packed = rnn.pack_padded_sequence(source, lengths, batch_first=True, enforce_sorted=False)
    packed, _ = weights.call("encoder", kind(DIM, DIM // 2, layers, bidirectional=True), packed)
    h, _ = rnn.pad_packed_sequence(packed, batch_first=True)
    mean = h.sum(1) / lengths[:, None]
    state = torch.stack([weights.linear(f"decoder.layers.{i}.bridge", mean).tanh() for i in range(layers)])
    if kind is nn.LSTM:
        state = (state, torch.zeros_like(state))

    decoder = kind(2 * DIM, DIM, layers, batch_first=True)
    score = "decoder.attention.score"
    outputs = [torch.zeros_like(target[:, :1])]
    for word in target.split(1, 1):
        s, state = weights.call("decoder", decoder, torch.cat([word, outputs[-1]], 2), state)
        hidden = weights.linear(f"{score}.key", h, bias=False) + weights.linear(f"{score}.query", s, bias=False)
        shares = (hidden.tanh() @ weights.named(f"{score}.v", DIM)).masked_fill(padding, -math.inf).softmax(1)
        outputs.append(weights.linear("decoder.combine", torch.cat([s, shares[:, None] @ h], 2)).tanh())
    return torch.cat(outputs[1:], 1)


def padded(sentences: list[list[int]]) -> Tensor:
    return rnn.pad_sequence([torch.tensor(ids) for ids in sentences], batch_first=True, padding_value=PAD)


def loss_at(step: int, model: Model, weights: Weights) -> Tensor:
    sources = [[FIRST_WORD + (n + i * i) % 10 for i in range(3 + n * 5 % 7)] for n in range(step, step + 6)]
    targets = [words[::-1][n % 3 :] for n, words in enumerate(sources, step)]
    source, target = (padded([[*words, END] for words in side]) for side in (sources, targets))
    before = padded([[START, *words] for words in targets])
    table = weights.named("embedding", WORDS, DIM)
    hidden = model(weights, table[source] * DIM**0.5, source == PAD, table[before] * DIM**0.5)
    logits = functional.linear(hidden, table, weights.named("output.bias", WORDS))
    return functional.cross_entropy(logits.flatten(0, 1), target.flatten(), ignore_index=PAD, label_smoothing=0.1)


def train(model: Model, optimizer: str) -> None:
    weights = Weights()
    loss_at(1, model, weights)
    matrices = [value for name, value in weights.items() if name.endswith(".weight")]
    others = [value for name, value in weights.items() if not name.endswith(".weight")]
    adam = functools.partial(torch.optim.AdamW, lr=RATE, betas=(0.8, 0.95), eps=1e-4)
    muon = functools.partial(torch.optim.Muon, lr=2 * RATE, momentum=0.9)
    optimizers = [adam(others, weight_decay=0), (muon if optimizer == "muon" else adam)(matrices, weight_decay=0.5)]
    schedules = [torch.optim.lr_scheduler.LambdaLR(each, lambda done: min(1, (done + 1) / 3)) for each in optimizers]
    for step in range(1, 11):
        loss = loss_at(step, model, weights)
        loss.backward()
        print(f"  {loss.item():.8f} {nn.utils.clip_grad_norm_(weights.values(), CLIP).item():.8f}")
        for each, schedule in zip(optimizers, schedules, strict=True):
            # PyTorch's Muon rounds to bfloat16, which would blur the comparison.
            with mock.patch.object(torch, "bfloat16", torch.float64):
                each.step()
            each.zero_grad()
            schedule.step()


def main() -> None:
    torch.set_default_dtype(torch.float64)
    models: dict[str, Model] = {
        "transformer": transformer,
        "gru": functools.partial(recurrent, nn.GRU, 1),
        "lstm": functools.partial(recurrent, nn.LSTM, 2),
    }
    for name, optimizer in [*((name, "adam") for name in models), ("transformer", "muon"), ("gru", "muon")]:
        print(name, optimizer)
        train(models[name], optimizer)


if __name__ == "__main__":
    main()
