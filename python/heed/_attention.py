from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import heed._core as _core
from heed import _arguments as given

# NumPy is imported when it is first needed, because the heed command starts through this package.
if TYPE_CHECKING:
    import numpy
    from numpy.typing import NDArray


@dataclass(frozen=True, eq=False)
class AttentionMap:
    """Holds one layer's attention. `kind` is "encoder", "decoder" or "cross", and `layer` counts from 1.

    `weights` is [heads, queries, keys], where target query t is the step that writes piece t. Only multiway has a
    `mixture`, which is [heads, queries, 4], with the shares of concat, bilinear, product and minus.
    """

    kind: str
    layer: int
    weights: NDArray[numpy.float32] = field(repr=False)
    mixture: NDArray[numpy.float32] | None = field(repr=False)


@dataclass(frozen=True, eq=False)
class Attention:
    """Holds a model's attention over one pair. A notebook draws the part that goes to the source.

    It is `shortened` if a side was cut to its first 200 pieces.
    """

    source: str
    target: str
    source_pieces: list[str]
    target_pieces: list[str]
    maps: list[AttentionMap]
    shortened: bool

    def records(self) -> list[dict[str, Any]]:
        """Gives a row for each weight, with its kind, layer, head, query and key, and the pieces of the last two."""
        rows = []
        for one in self.maps:
            queries = self.source_pieces if one.kind == "encoder" else self.target_pieces
            # A key of the decoder is that step's input, which is the piece before.
            keys = ["<s>", *self.target_pieces[:-1]] if one.kind == "decoder" else self.source_pieces
            for head, matrix in enumerate(one.weights.tolist(), 1):
                place = {"kind": one.kind, "layer": one.layer, "head": head}
                rows += [
                    place | {"query": i, "key": j, "query_piece": queries[i], "key_piece": keys[j], "weight": weight}
                    for i, row in enumerate(matrix)
                    for j, weight in enumerate(row)
                ]
        return rows

    def svg(
        self, kind: str | None = "cross", layer: int | None = None, head: int | None = None, mean: bool = False
    ) -> str:
        """Draws heat maps. Layers and heads count from 1, and None means all. `mean` draws the mean of the heads."""
        view = _core.AttentionView()
        view.kind = given.word(kind, "kind")
        view.layer = given.optional_whole(layer, "layer")
        view.head = given.optional_whole(head, "head")
        view.mean_of_heads = given.flag(mean, "mean")
        inner = _core.SentenceAttention()
        inner.source, inner.target = self.source, self.target
        inner.source_pieces, inner.target_pieces = self.source_pieces, self.target_pieces
        inner.maps = [_inner_map(one) for one in self.maps]
        return str(_core.attention_svg(inner, view))

    def _repr_svg_(self) -> str:
        return self.svg()


def _inner_map(outer: AttentionMap) -> Any:
    import numpy

    inner = _core.LayerAttention()
    inner.kind, inner.layer = outer.kind, outer.layer
    inner.heads, inner.queries, inner.keys = outer.weights.shape
    mixture = () if outer.mixture is None else outer.mixture
    inner.fill(numpy.ascontiguousarray(outer.weights, "float32"), numpy.ascontiguousarray(mixture, "float32"))
    return inner


def attention_of(inner: Any) -> Attention:
    import numpy

    def array(one: Any, values: bytes) -> Any:
        return numpy.frombuffer(bytearray(values), "float32").reshape(one.heads, one.queries, -1) if values else None

    maps = [
        AttentionMap(one.kind, one.layer, array(one, one.weights()), array(one, one.mixture())) for one in inner.maps
    ]
    return Attention(inner.source, inner.target, inner.source_pieces, inner.target_pieces, maps, inner.shortened)
