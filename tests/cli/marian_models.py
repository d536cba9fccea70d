"""Random Hugging Face MarianMT models, and what `transformers` says of them.

As a script, it rewrites the fixture in tests/interop/marian.
"""

import io
import json
import random
import shutil
from collections import OrderedDict
from pathlib import Path

import safetensors.torch
import sentencepiece
import torch
import transformers

ROOT = Path(__file__).resolve().parents[2]
GREEDY_PIECES = 12


def corpus(name):
    return (ROOT / "data" / name).read_text(encoding="utf-8").splitlines()


def train_pieces(lines, size, path):
    model = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(lines),
        model_writer=model,
        vocab_size=size,
        character_coverage=1.0,
        normalization_rule_name="identity",  # The default rule's table is most of a small model's file.
        num_threads=1,
        minloglevel=2,
    )
    path.write_bytes(model.getvalue())
    processor = sentencepiece.SentencePieceProcessor(model_proto=model.getvalue())
    return [processor.id_to_piece(index) for index in range(3, size)]


def write_vocabulary(pieces, path, tags):
    """Shuffles the ids, so that none is SentencePiece's own or OPUS-MT's usual one but for <pad>."""
    order = sorted({*pieces, "</s>", "<unk>", *tags})
    random.Random(len(order)).shuffle(order)
    ids = {piece: index for index, piece in enumerate([*order, "<pad>"])}
    path.write_text(json.dumps(ids, ensure_ascii=False) + "\n", encoding="utf-8")
    return ids


def make_tokenizer(folder, separate_vocabs, tags):
    source = train_pieces(corpus("train.en")[:300], 70, folder / "source.spm")
    target = train_pieces(corpus("train.de")[:300], 80, folder / "target.spm")
    settings = {"source_lang": "en", "target_lang": "de", "separate_vocabs": separate_vocabs}
    (folder / "tokenizer_config.json").write_text(json.dumps(settings) + "\n")
    if separate_vocabs:
        return write_vocabulary(source, folder / "vocab.json", tags), write_vocabulary(
            target, folder / "target_vocab.json", tags
        )
    ids = write_vocabulary(source + target, folder / "vocab.json", tags)
    return ids, ids


def randomise(model):
    """Leaves no bias at zero and no gain at one. Every value is a multiple of 1/64, and so exact in 16 bits."""
    generator = torch.Generator().manual_seed(1)
    for name, values in [*model.named_parameters(), ("final_logits_bias", model.final_logits_bias)]:
        if "embed_positions" in name:
            continue
        spread = 0.15 if values.dim() == 1 else 1.5 / values.shape[1] ** 0.5
        drawn = torch.randn(values.shape, generator=generator) * spread + name.endswith("layer_norm.weight")
        values.data.copy_((drawn.clamp(-3, 3) * 64).round() / 64)


def make_model(folder, separate_vocabs=False, tags=(">>de<<",), **changes):
    folder.mkdir(parents=True)
    source_ids, target_ids = make_tokenizer(folder, separate_vocabs, tags)
    settings = {
        "vocab_size": len(source_ids),
        "decoder_vocab_size": len(target_ids),
        "share_encoder_decoder_embeddings": not separate_vocabs,
        "d_model": 8,
        "encoder_layers": 2,
        "decoder_layers": 1,
        "encoder_attention_heads": 2,
        "decoder_attention_heads": 4,
        "encoder_ffn_dim": 12,
        "decoder_ffn_dim": 20,
        "activation_function": "swish",
        "scale_embedding": True,
        "max_position_embeddings": 96,
        "pad_token_id": min(source_ids["<pad>"], target_ids["<pad>"]),
        "decoder_start_token_id": target_ids["<pad>"],
        "eos_token_id": target_ids["</s>"],
        "forced_eos_token_id": None,
    }
    model = transformers.MarianMTModel(transformers.MarianConfig(**settings | changes)).eval()
    randomise(model)
    model.save_pretrained(folder)
    return model


@torch.no_grad()
def answers(folder, count):
    """For each test pair: its ids, the log-probability of each target piece, and the start of the greedy output."""
    model = transformers.MarianMTModel.from_pretrained(folder, dtype=torch.float32).eval()
    tokenizer = transformers.MarianTokenizer.from_pretrained(folder)
    target_ids = tokenizer.target_encoder if tokenizer.separate_vocabs else tokenizer.encoder
    pieces = {index: piece for piece, index in target_ids.items()}
    sources = corpus("test.en")[:count]
    sources[0] = ">>de<< " + sources[0]
    for source, target in zip(sources, corpus("test.de"), strict=False):
        inputs = tokenizer(source, return_tensors="pt")
        labels = [target_ids[piece] for piece in [*tokenizer.spm_target.encode(target, out_type=str), "</s>"]]
        logits = model(**inputs, decoder_input_ids=torch.tensor([[target_ids["<pad>"], *labels[:-1]]])).logits[0]
        # Marian has no row for <pad>, so it takes no share of the softmax.
        logits[:, target_ids["<pad>"]] = -torch.inf
        greedy = model.generate(
            **inputs,
            num_beams=1,
            min_new_tokens=1,
            max_new_tokens=GREEDY_PIECES,
            suppress_tokens=[target_ids[piece] for piece in ("<pad>", "<unk>", ">>de<<")],
        )[0, 1:].tolist()
        yield {
            "source": source,
            "target": target,
            "source_ids": inputs["input_ids"][0].tolist(),
            "target_ids": labels,
            "log_probabilities": [
                round(row[label].item(), 6) for row, label in zip(logits.log_softmax(-1), labels, strict=True)
            ],
            "greedy_ids": greedy,
            "greedy_pieces": [pieces[index] for index in greedy],
        }


def write_other_formats(model, folder):
    stored = safetensors.torch.load_file(folder / "model.safetensors")
    safetensors.torch.save_file(
        {name: values.bfloat16() for name, values in stored.items()}, folder / "bfloat16.safetensors"
    )
    halves = OrderedDict((name, values.half()) for name, values in stored.items())
    torch.save(halves, folder / "old-float16.bin", _use_new_zipfile_serialization=False)

    # With position tables, tied copies of which one is stale, a column-major matrix and a view at an offset.
    state = model.state_dict()
    state["lm_head.weight"] = torch.zeros_like(state["lm_head.weight"])
    name = "model.encoder.layers.0.fc1"
    state[f"{name}.weight"] = state[f"{name}.weight"].t().contiguous().t()
    state[f"{name}.bias"] = torch.cat([torch.ones(3), state[f"{name}.bias"]])[3:]
    torch.save(state, folder / "zip-float32.bin")


def write_fixture():
    folder = ROOT / "tests/interop/marian"
    shutil.rmtree(folder, ignore_errors=True)
    write_other_formats(make_model(folder), folder)
    lines = ",\n".join(json.dumps(answer, ensure_ascii=False) for answer in answers(folder, 4))
    (folder / "answers.json").write_text(f"[{lines}]\n", encoding="utf-8")


if __name__ == "__main__":
    write_fixture()
