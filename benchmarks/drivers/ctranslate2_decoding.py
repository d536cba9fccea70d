"""Translates with CTranslate2, under the search settings of a heed model. Arguments: MODEL EXPORT MODE SETTINGS."""

import json
import sys
from pathlib import Path
from typing import Any

import sentencepiece

from drivers.job import batches_by_length, serve, tokenizer_path


def main() -> None:
    # The package's converters import these if they can, which would count against its memory and its start.
    sys.modules.update(dict.fromkeys(["torch", "transformers"]))  # type: ignore[arg-type]
    import ctranslate2

    model, export, mode, settings = Path(sys.argv[1]), sys.argv[2], sys.argv[3], json.loads(sys.argv[4])
    search = json.loads((model / "config.json").read_text())["decoding"]
    source, target = (
        sentencepiece.SentencePieceProcessor(tokenizer_path(model, side)) for side in ("source", "target")
    )
    translator = ctranslate2.Translator(
        export,
        device=settings.get("device", "cpu"),
        compute_type=settings["precision"],
        inter_threads=settings["workers"],
        intra_threads=settings["threads"],
        max_queued_batches=-1,
    )

    def translate(lines: list[str]) -> list[str]:
        sources = [source.encode(settings["prefix"] + line, out_type=str) for line in lines]
        pending: dict[int, Any] = {}
        for indices in batches_by_length(sources, settings.get("batch", 1)):
            cap = search["max_length_ratio"] * (len(sources[indices[0]]) + 1) + search["max_length_extra"]
            results = translator.translate_batch(
                [sources[index] for index in indices],
                beam_size=settings["beam"],
                length_penalty=search["length_penalty"],
                max_decoding_length=int(cap),
                asynchronous=True,
            )
            pending.update(zip(indices, results, strict=True))
        # A piece that only the source's tokenizer knows keeps its word mark.
        texts = (target.decode(pending[index].result().hypotheses[0]) for index in range(len(lines)))
        return [" ".join(text.replace("▁", " ").split()) for text in texts]

    serve(translate, mode)


if __name__ == "__main__":
    main()
