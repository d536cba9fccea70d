import html
import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import heed._core as _core
from heed import _arguments as given
from heed._progress import ProgressOption, Watcher

Files = given.AnyPath | Iterable[given.AnyPath]


@dataclass(frozen=True, repr=False)
class Comparison:
    """Holds a finished comparison. It prints as tables and findings, and a notebook shows its whole report.

    The folder `out` has the report, the figures and the runs. `results` is the content of its results.json.
    """

    out: Path
    results: dict[str, Any]
    text: str
    html: str

    @property
    def systems(self) -> list[dict[str, Any]]:
        """Gives a row for each system, the baseline first."""
        return list(self.results["systems"])

    @property
    def runs(self) -> list[dict[str, Any]]:
        """Gives a row for each seed of each system."""
        return [{"system": system["name"], **run} for system in self.systems for run in system["runs"]]

    @property
    def findings(self) -> list[str]:
        """Gives the conclusions, and the cautions that go with them."""
        return list(self.results["findings"])

    def __repr__(self) -> str:
        return self.text

    def _repr_html_(self) -> str:
        # A frame keeps the report's style apart from the notebook's.
        return (
            f'<iframe title="Comparison" sandbox="allow-scripts allow-downloads" srcdoc="{html.escape(self.html)}" '
            'style="width: 100%; height: 40em; border: 0"></iframe>'
        )


def compare(
    config: given.AnyPath | given.Settings | None = None,
    *,
    out: given.AnyPath,
    vary: Mapping[str, Iterable[Any]] | None = None,
    tune: Mapping[str, Iterable[Any]] | None = None,
    seeds: int | None = None,
    equal: str = "steps",
    models: Files = (),
    systems: Mapping[str, Files] | None = None,
    scores: Mapping[str, Files] | None = None,
    lower_is_better: Iterable[str] = (),
    metric: str = "bleu",
    source: given.AnyPath | None = None,
    references: Files = (),
    tokenize: str | None = None,
    encoding: str | None = None,
    settings: given.Settings | None = None,
    threads: int = 0,
    device: str = "cpu",
    progress: ProgressOption = True,
) -> Comparison:
    """Does what `heed compare` does. `systems` and `references` stand for --system and --reference.

    Give a `config` (a file or a dict) whose variants are to be trained, or trained `models`. `systems` adds any
    translations, as a file for each seed. `vary` and `tune` map config keys to the values to try.
    `progress` says whether to draw a bar, or is a function that gets the share of the training that is done.
    Ctrl-C saves the runs, and the same call goes on from there.
    """
    request = _core.CompareRequest()
    if config is not None:
        request.config, request.config_json = given.config(config)
    folder = Path(given.path(out, "out")).absolute()
    request.out = folder
    request.vary = given.members(vary, "vary", _values)
    tuned = given.members(tune, "tune", _values)
    if len(tuned) > 1:
        raise given.InputError(f"tune takes one key, not {len(tuned)}")
    request.tune = tuned[0] if tuned else None
    request.seeds = given.optional_whole(seeds, "seeds")
    request.equal = given.word(equal, "equal")
    request.models = given.paths(models, "models")
    request.systems = given.members(systems, "systems", given.paths)
    request.scores = given.members(scores, "scores", given.paths)
    request.lower_is_better = given.each(lower_is_better, "lower_is_better", given.word)
    request.metric = given.word(metric, "metric")
    request.source = given.optional_path(source, "source")
    request.references = given.paths(references, "references")
    request.tokenize = given.word(tokenize, "tokenize")
    request.encoding = given.word(encoding, "encoding")
    request.settings = given.settings(settings)
    request.threads = given.whole(threads, "threads", least=0)
    request.device = given.word(device, "device") or "cpu"

    with Watcher(progress, "comparing") as watcher:

        def goes_on(share: float) -> bool:
            watcher(share)
            return True

        request.on_progress = goes_on
        text = _core.compare(request)
    results = json.loads((folder / "results.json").read_bytes())
    return Comparison(folder, results, text, (folder / "report.html").read_text("utf-8"))


def _values(values: object, name: str) -> list[str]:
    return given.each(values, name, given.as_json)
