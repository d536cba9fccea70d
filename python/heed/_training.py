import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import heed._core as _core
from heed import _arguments as given
from heed._progress import Watcher


@dataclass(frozen=True)
class Progress:
    """Tells how far a run is. The loss and the speed are means over the last few steps."""

    step: int
    share_done: float
    seconds_left: float
    loss: float
    tokens_a_second: float


@dataclass(frozen=True)
class TrainResult:
    """Tells how a run ended. BLEU and chrF are the best model's on the validation set, once there is one."""

    model: Path
    finished: bool
    steps: int
    bleu: float | None
    chrf: float | None

    @property
    def history(self) -> list[dict[str, Any]]:
        """Reads the run's metrics.jsonl. Each row's "event" is "train" or "valid"."""
        return [json.loads(line) for line in (self.model / "metrics.jsonl").read_text().splitlines()]


def train(
    config: given.AnyPath | given.Settings,
    *,
    settings: given.Settings | None = None,
    resume: bool = False,
    overwrite: bool = False,
    threads: int = 0,
    device: str = "cpu",
    progress: bool | Callable[[Progress], object] = True,
) -> TrainResult:
    """Does what `heed train` does, with a config that is a file or a dict.

    `settings` maps keys such as "training.max_steps" to their values. With 0 `threads`, every core is used.
    `progress` says whether to draw a bar, or is a function that gets a Progress after each step. If its answer is false
    but not None, the run is saved and paused. So it is by Ctrl-C or any other exception there, which is then raised.
    `resume=True` goes on from where a run stopped.
    """
    file, content = given.config(config)
    options = _core.TrainOptions()
    options.config_json = content
    options.settings = given.settings(settings)
    options.threads = given.whole(threads, "threads", least=0)
    options.device = given.word(device, "device") or "cpu"
    if given.flag(resume, "resume") & given.flag(overwrite, "overwrite"):
        raise given.InputError("resume and overwrite exclude each other; choose one")
    if resume or overwrite:
        options.existing = _core.Existing.resume if resume else _core.Existing.overwrite

    with Watcher(False if callable(progress) else progress, "training") as watcher:

        def goes_on(now: Any) -> bool:
            watcher(now.share_done, f"step {now.step}, loss {now.loss:.3f}")
            if not callable(progress):
                return True
            answer = progress(Progress(now.step, now.share_done, now.seconds_left, now.loss, now.tokens_a_second))
            return answer is None or bool(answer)

        options.on_progress = goes_on
        result = _core.train(file, options)
    return TrainResult(result.model, result.finished, result.steps, result.bleu, result.chrf)
