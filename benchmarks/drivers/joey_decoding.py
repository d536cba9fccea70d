"""JoeyNMT's beam search on an RNN of a heed model's shape. Arguments: MODEL MODE BEAM.

JoeyNMT cannot load heed's weights, so these are random, and each batch is made to run for as many steps as its sources
are long. It prints ids, which are good only for counting.
"""

import json
import sys
from pathlib import Path
from types import SimpleNamespace

import sentencepiece
import torch
from joeynmt.batch import Batch
from joeynmt.config import _check_special_symbols
from joeynmt.model import build_model
from joeynmt.search import search
from joeynmt.vocabulary import Vocabulary

from drivers.job import batches_by_length, serve, tokenizer_path
from drivers.joey_model import joey_model_config

BATCH_SENTENCES = 64


def main() -> None:
    folder, mode, beam = Path(sys.argv[1]), sys.argv[2], int(sys.argv[3])
    tokenizer = sentencepiece.SentencePieceProcessor(tokenizer_path(folder, "target"))
    pieces = [tokenizer.id_to_piece(i) for i in range(tokenizer.vocab_size())]
    vocabulary = Vocabulary(pieces, SimpleNamespace(**_check_special_symbols({})))
    shape = json.loads((folder / "config.json").read_text())["model"]
    model = build_model(joey_model_config(shape), vocabulary, vocabulary).eval()
    torch.set_flush_denormal(True)

    def translate(lines: list[str]) -> list[str]:
        sources, outputs = tokenizer.encode(lines, out_type=str), [""] * len(lines)
        for indices in batches_by_length(sources, BATCH_SENTENCES):
            ids, lengths, _ = vocabulary.sentences_to_ids([sources[i] for i in indices], bos=False, eos=True)
            tensors = torch.tensor(ids), torch.tensor(lengths), None, None, None, torch.tensor(indices)
            batch = Batch(*tensors, torch.device("cpu"), model.pad_index, model.eos_index, is_train=False)
            steps = sum(lengths) // len(lengths)
            autocast = {"device_type": "cpu", "enabled": False}
            best, _, _ = search(model, batch, steps, beam, 1.0, min_output_length=steps, autocast=autocast)
            for index, row in zip(indices, best, strict=True):
                outputs[index] = " ".join(map(str, row[:steps]))
        return outputs

    with torch.inference_mode():
        serve(translate, mode)


if __name__ == "__main__":
    main()
