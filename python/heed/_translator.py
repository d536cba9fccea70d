import logging
import os
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, AnyStr, overload

import heed._core as _core
from heed import _arguments as given
from heed._attention import Attention, attention_of
from heed._progress import ProgressOption, Watcher

MOST_WARNINGS = 10


@dataclass(frozen=True)
class Translation:
    """Holds a line's best translation, whose score is log-probability / length ^ length_penalty.

    With `n_best`, `alternatives` has the next best texts and their scores. `warning` is empty unless the line was
    treated in a way that you should know of.
    """

    text: str
    score: float
    alternatives: list[tuple[str, float]]
    warning: str
    from_memory: bool


@dataclass(frozen=True)
class DocumentWarning:
    """The line counts from 1. In a Word document it counts paragraphs."""

    line: int
    message: str


class Translator:
    """Holds a loaded model. Each argument works as the option of `heed translate` with that name.

    `model` is a model folder, or a config whose output is one. `settings` maps keys such as "decoding.beam" to their
    values. With 0 `threads`, every core is used.

    Any number of threads may call a translator, and the calls take turns. Another process that gets it, by fork or by
    pickle, loads the model again. In each method, `progress` says whether to draw a bar for long work, or is a function
    that gets the share that is done.
    """

    def __init__(
        self,
        model: given.AnyPath,
        *,
        precision: str = "float32",
        threads: int = 0,
        device: str = "cpu",
        settings: given.Settings | None = None,
        verbatim: bool = False,
        protect: Iterable[str] = (),
        glossary: given.AnyPath | None = None,
        memory: given.AnyPath | None = None,
        source_language: str | None = None,
        target_language: str | None = None,
    ) -> None:
        self._model = os.path.abspath(given.path(model, "model"))
        self._options = {
            "precision": given.word(precision, "precision"),
            "threads": given.whole(threads, "threads", least=0),
            "device": given.word(device, "device") or "cpu",
            "settings": given.settings(settings),
            "verbatim": given.flag(verbatim, "verbatim"),
            "protect": given.texts(protect, "protect"),
        }
        for name, file in {"glossary": glossary, "memory": memory}.items():
            if file is not None:
                self._options[name] = os.path.abspath(given.path(file, name))
        self._languages = (
            given.word(source_language, "source_language"),
            given.word(target_language, "target_language"),
        )
        self._load()

    def _load(self) -> None:
        options = _core.LoadOptions()
        for name, value in self._options.items():
            setattr(options, name, value)
        self._inner = _core.Translator(self._model, options)
        if any(self._languages):
            self._inner = self._inner.for_languages(*self._languages)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_inner"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._load()

    def __repr__(self) -> str:
        return f"heed.Translator({self._model!r})"

    def for_languages(self, source: str | None = None, target: str | None = None) -> "Translator":
        """Returns a translator for one direction of a multilingual model, which shares the loaded model."""
        languages = (given.word(source, "source"), given.word(target, "target"))
        directed = object.__new__(type(self))
        vars(directed).update(vars(self), _languages=languages, _inner=self._inner.for_languages(*languages))
        return directed

    def language_pairs(self) -> list[tuple[str, str]]:
        """Lists the directions, if the model knows its languages."""
        return list(self._inner.language_pairs())

    @overload
    def translate(  # type: ignore[overload-overlap]
        self,
        text: str,
        *,
        beam: int | None = None,
        length_penalty: float | None = None,
        progress: ProgressOption = True,
    ) -> str: ...

    @overload
    def translate(
        self,
        text: Iterable[str],
        *,
        beam: int | None = None,
        length_penalty: float | None = None,
        progress: ProgressOption = True,
    ) -> list[str]: ...

    def translate(
        self,
        text: str | Iterable[str],
        *,
        beam: int | None = None,
        length_penalty: float | None = None,
        progress: ProgressOption = True,
    ) -> str | list[str]:
        """Translates a text, or a list of them, which is much faster than a call for each.

        Each line is translated by itself, and line breaks stay. Warnings about lines are logged.
        """
        if not isinstance(text, Iterable):
            given.refuse("text", "a str or a list of them", text)
        texts = [given.text(text, "text")] if isinstance(text, str) else given.texts(text, "text")
        groups = [one.split("\n") for one in texts]
        results = iter(
            self._search([line for lines in groups for line in lines], _decoding(beam, length_penalty), progress)
        )
        outputs, warnings = [], []
        for index, lines in enumerate(groups):
            own = [next(results) for _ in lines]
            ends = ["\r" if line.endswith("\r") else "" for line in lines]
            outputs.append("\n".join([result.text() + end for result, end in zip(own, ends, strict=True)]))
            warnings += [f"text {index}: {result.warning}" for result in own if result.warning]
        _log(warnings)
        return outputs[0] if isinstance(text, str) else outputs

    def translate_all(
        self,
        lines: Iterable[str],
        *,
        n_best: int = 1,
        beam: int | None = None,
        length_penalty: float | None = None,
        progress: ProgressOption = True,
    ) -> list[Translation]:
        """Translates lines, and gives each one's score, its warning, and up to `n_best` different translations."""
        options = _decoding(beam, length_penalty)
        options.n_best = given.whole(n_best, "n_best")
        translations = []
        for result in self._search(given.texts(lines, "lines"), options, progress):
            best, *others = [(one.text, one.score) for one in result.hypotheses]
            translations.append(Translation(*best, others, result.warning, result.from_memory))
        return translations

    def _search(self, lines: list[str], options: Any, progress: ProgressOption) -> Any:
        with Watcher(progress, "translating") as options.on_progress:
            return self._inner.translate_all(lines, options)

    def translate_file(
        self,
        input: given.AnyPath,
        output: given.AnyPath,
        *,
        format: str | None = None,
        encoding: str | None = None,
        beam: int | None = None,
        progress: ProgressOption = True,
    ) -> list[DocumentWarning]:
        """Translates a document, and returns its warnings. `output` changes only if all goes well.

        `format` is a name that --input-format takes, such as "html" or "lines". By default the file's name decides.
        """
        files = given.path(input, "input"), given.path(output, "output")
        settings = _document_settings(format, encoding, beam)
        with Watcher(progress, "translating") as settings.on_progress:
            return [DocumentWarning(one.line, one.message) for one in self._inner.translate_file(*files, settings)]

    def translate_document(
        self,
        content: AnyStr,
        format: str,
        *,
        encoding: str | None = None,
        beam: int | None = None,
        progress: ProgressOption = True,
    ) -> AnyStr:
        """Translates a document that is in memory, as a str or as the bytes of a file. Its warnings are logged."""
        if isinstance(content, bytes):
            data, settings = content, _document_settings(format, encoding, beam)
        else:
            data, settings = given.text(content, "content").encode(), _document_settings(format, "utf-8", beam)
        with Watcher(progress, "translating") as settings.on_progress:
            document = self._inner.translate_document(data, "content", settings)
        _log([f"line {one.line}: {one.message}" for one in document.warnings])
        translated: AnyStr = document.content if isinstance(content, bytes) else document.content.decode()
        return translated

    def score(self, sources: Iterable[str], targets: Iterable[str], *, progress: ProgressOption = True) -> list[float]:
        """Returns the natural logarithm of each target's probability, given its source."""
        with Watcher(progress, "scoring") as watcher:
            return list(self._inner.score(given.texts(sources, "sources"), given.texts(targets, "targets"), watcher))

    def attention(self, source: str, target: str | None = None) -> Attention:
        """Returns every layer's attention while the model writes `target`, or by default its own translation."""
        wanted = "" if target is None else given.text(target, "target")
        return attention_of(self._inner.attention(given.text(source, "source"), wanted))

    def align(
        self,
        sources: Iterable[str],
        targets: Iterable[str],
        *,
        reverse: "Translator | None" = None,
        progress: ProgressOption = True,
    ) -> list[list[tuple[int, int]]]:
        """Links the words of each source to those of its target. Words have spaces between them, and count from 0.

        A `reverse` translator, of the other direction, gives better links.
        """
        if reverse is not None and not isinstance(reverse, Translator):
            given.refuse("reverse", "a Translator", reverse)
        pairs = given.texts(sources, "sources"), given.texts(targets, "targets")
        with Watcher(progress, "aligning") as watcher:
            return list(self._inner.align(*pairs, reverse and reverse._inner, watcher))


def _decoding(beam: int | None, length_penalty: float | None = None) -> Any:
    options = _core.TranslateOptions()
    options.beam = given.optional_whole(beam, "beam")
    options.length_penalty = given.optional_number(length_penalty, "length_penalty")
    return options


def _document_settings(format: str | None, encoding: str | None, beam: int | None) -> Any:
    settings = _core.DocumentSettings()
    settings.format = given.word(format, "format")
    settings.encoding = given.word(encoding, "encoding")
    settings.decoding = _decoding(beam)
    return settings


def _log(warnings: list[str]) -> None:
    for warning in warnings[:MOST_WARNINGS]:
        logging.getLogger("heed").warning(warning)
    if len(warnings) > MOST_WARNINGS:
        logging.getLogger("heed").warning("there are %d more warnings", len(warnings) - MOST_WARNINGS)
