"""Trains, runs, scores and compares neural machine translation models.

    result = heed.train("en-de.json")
    heed.Translator(result.model).translate("A dog runs.")

Bad input raises InputError. Messages go to the logger "heed".
"""

import atexit
from pathlib import Path

from heed import _core
from heed._arguments import InputError
from heed._attention import Attention, AttentionMap
from heed._comparison import Comparison, compare
from heed._metrics import Scores, evaluate
from heed._training import Progress, TrainResult, train
from heed._translator import DocumentWarning, Translation, Translator

__all__ = [
    "Attention",
    "AttentionMap",
    "Comparison",
    "DocumentWarning",
    "InputError",
    "Progress",
    "Scores",
    "TrainResult",
    "Translation",
    "Translator",
    "compare",
    "evaluate",
    "example_data",
    "train",
]
__version__: str = _core.version()

_core.log_in_python(True)
atexit.register(_core.log_in_python, False)


def example_data() -> Path:
    """Returns the folder of the bundled synthetic corpus: train, valid and test, each as .en and .de."""
    return Path(__file__).parent / "share" / "heed" / "data"
