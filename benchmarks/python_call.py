"""Times what a call from Python adds to the C++ library's own work.

A line without letters is copied without the model, so the whole time of that call bounds the cost of the layer.
"""

import argparse
import timeit

import heed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    translator = heed.Translator(parser.parse_args().model, threads=1)
    calls = {
        "translate, a line without letters": lambda: translator.translate("12 345"),
        "translate, a sentence": lambda: translator.translate("The dog sees the cat."),
        "score, no pair": lambda: translator.score([], []),
    }
    for name, call in calls.items():
        print(f"{name}: {min(timeit.repeat(call, number=100, repeat=5)) * 10:.4f} ms")


if __name__ == "__main__":
    main()
