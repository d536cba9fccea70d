"""The attention variants whose training speed the benchmark measures, as changes to a Transformer's config."""

from typing import Any, NamedTuple

BLOCKS = ("model.encoder.self_attention", "model.decoder.self_attention", "model.decoder.attention")


class Variant(NamedTuple):
    settings: dict[str, Any]
    # A formula's twin is the built-in score that computes the same.
    twin: str = "standard"


def everywhere(key: str, value: Any) -> dict[str, Any]:
    return {f"{block}.{key}": value for block in BLOCKS}


FORMULAS = {
    "additive": "project(tanh(linear(q) + linear(k)))",
    "product": "project(tanh(linear(q * k)))",
    "bilinear": "dot(q, linear(k))",
    "distance": "-sum((q - k)^2) / sqrt(d)",
    "cosine": "param(9) * dot(q, k) / (norm(q) * norm(k))",
}
VARIANTS = {
    "standard": Variant({}),
    **{name: Variant({"model.positions": name}) for name in ("rotary", "alibi", "relative")},
    "rms": Variant({"model.norm_type": "rms"}),
    "gate": Variant(everywhere("gate", True)),
    "dropout": Variant(everywhere("dropout", 0.1)),
    **{name: Variant(everywhere("normalizer", name)) for name in ("sparsemax", "entmax15", "sigmoid")},
    **{name: Variant(everywhere("score", name)) for name in ("linear", *FORMULAS)},
    "scaled_dot-formula": Variant(everywhere("formula", "dot(q, k) / sqrt(d)")),
    **{f"{name}-formula": Variant(everywhere("formula", text), name) for name, text in FORMULAS.items()},
}
