"""Fine-tunes a Hugging Face model with `transformers` and AdamW. Arguments: FOLDER DATA PREFIX STEPS TOKENS."""

import json
import random
import sys
import time
from pathlib import Path

import torch
import transformers

WARM_UP_STEPS = 1


def main() -> None:
    folder, data, prefix, steps, tokens = *sys.argv[1:4], int(sys.argv[4]), int(sys.argv[5])
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    model = transformers.AutoModelForSeq2SeqLM.from_pretrained(folder, dtype=torch.float32).train()
    optimizer = torch.optim.AdamW(model.parameters(), 1e-4, weight_decay=0, fused=True)
    sources, targets = (Path(data, f"train.{side}").read_text().splitlines() for side in ("source", "target"))

    # Sentences of like length go together, which spares most of the padding.
    lengths = [len(ids) for ids in tokenizer(targets).input_ids]
    batches: list[list[int]] = [[]]
    for index in sorted(range(len(targets)), key=lengths.__getitem__):
        if lengths[index] * (len(batches[-1]) + 1) > tokens:
            batches.append([])
        batches[-1].append(index)
    random.Random(1).shuffle(batches)

    seen, start = 0, time.perf_counter()
    for step, batch in enumerate(batches[: WARM_UP_STEPS + steps]):
        if step == WARM_UP_STEPS:
            seen, start = 0, time.perf_counter()
        texts = {"text": [prefix + sources[i] for i in batch], "text_target": [targets[i] for i in batch]}
        inputs = tokenizer(**texts, padding=True, return_tensors="pt")
        inputs["labels"][inputs["labels"] == tokenizer.pad_token_id] = -100
        model(**inputs).loss.backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1)
        optimizer.step()
        optimizer.zero_grad()
        seen += sum(lengths[i] for i in batch)
    print(json.dumps({"tokens_per_second": seen / (time.perf_counter() - start)}))


if __name__ == "__main__":
    main()
