from collections.abc import Iterable
from dataclasses import dataclass

import heed._core as _core
from heed import _arguments as given


@dataclass(frozen=True)
class Scores:
    """Holds corpus scores in percent, as sacreBLEU gives them."""

    bleu: float
    chrf: float
    ter: float
    bleu_signature: str


def evaluate(
    hypotheses: Iterable[str],
    references: Iterable[Iterable[str]],
    *,
    tokenize: str | None = None,
    lowercase: bool = False,
) -> Scores:
    """Scores any translations. `references` holds one list for each reference, so a lone one is `[references]`.

    `tokenize` is BLEU's: "13a", "zh", "char", "intl" or "none". By default it suits the references.
    """
    options = _core.ScoringOptions()
    options.tokenize = given.word(tokenize, "tokenize")
    options.lowercase = given.flag(lowercase, "lowercase")
    scores = _core.evaluate(
        given.texts(hypotheses, "hypotheses"), given.each(references, "references", _lines), options
    )
    return Scores(scores.bleu, scores.chrf, scores.ter, scores.bleu_signature)


def _lines(reference: object, name: str) -> list[str]:
    if isinstance(reference, str):
        raise given.InputError(
            "references must hold a list of lines for each reference; give a lone one as [references]"
        )
    return given.texts(reference, name)
