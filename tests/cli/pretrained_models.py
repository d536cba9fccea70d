"""Random models of each family in its published folder's layout, and what `transformers` says of any such folder."""

import io
import json

import sentencepiece
import torch
import transformers
from marian_models import corpus
from transformers.models.m2m_100.tokenization_m2m_100 import FAIRSEQ_LANGUAGE_CODES as M2M_CODES
from transformers.models.mbart50.tokenization_mbart50 import FAIRSEQ_LANGUAGE_CODES as MBART_CODES
from transformers.models.nllb.tokenization_nllb import FAIRSEQ_LANGUAGE_CODES as NLLB_CODES

T5_SIZES = {"d_model": 16, "d_ff": 24, "d_kv": 6, "num_heads": 3, "num_layers": 2, "num_decoder_layers": 1}
BART_SIZES = {
    "d_model": 16,
    "max_position_embeddings": 200,
    **{
        f"{side}_{key}": size
        for side in ("encoder", "decoder")
        for key, size in (("layers", 2), ("attention_heads", 2), ("ffn_dim", 24))
    },
}
MADLAD_TAGS = ["<2de>", "<2en>", "<2zh>", "<2zh_Hant>", "<2translate>"]


def write_pieces(path, size=200, **options):
    model = io.BytesIO()
    lines = iter(corpus("train.en")[:300] + corpus("train.de")[:300])
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=lines,
        model_writer=model,
        vocab_size=size,
        character_coverage=1.0,
        num_threads=1,
        minloglevel=2,
        **options,
    )
    path.write_bytes(model.getvalue())
    return sentencepiece.SentencePieceProcessor(model_proto=model.getvalue())


def update_json(path, **changes):
    path.write_text(json.dumps((json.loads(path.read_text()) if path.exists() else {}) | changes))


def randomised(model):
    """Leaves no bias at zero and no gain at one. Every value is a multiple of 1/64, and so exact in 16 bits."""
    generator = torch.Generator().manual_seed(1)
    for name, values in [*model.named_parameters(), *((n, b) for n, b in model.named_buffers() if "logits" in n)]:
        spread = 0.15 if values.dim() == 1 else 1.5 / values.shape[1] ** 0.5
        drawn = torch.randn(values.shape, generator=generator) * spread + ("norm" in name and name.endswith("weight"))
        values.data.copy_((drawn.clamp(-3, 3) * 64).round() / 64)
    return model.eval()


def make_t5(folder, family):
    """`family` is t5, t5-v1.1, mt5 or madlad."""
    ids = {"pad_id": 0, "eos_id": 1, "unk_id": 2, "bos_id": -1}
    if family == "madlad":
        ids = {"unk_id": 0, "bos_id": 1, "eos_id": 2, "pad_id": -1, "user_defined_symbols": MADLAD_TAGS}
    pieces = write_pieces(
        folder / "spiece.model", 500 if family == "mt5" else 200, byte_fallback=family == "mt5", **ids
    )
    settings = {**T5_SIZES, "vocab_size": len(pieces) + 128, "eos_token_id": ids["eos_id"], "decoder_start_token_id": 0}
    if family != "t5":
        settings |= {"feed_forward_proj": "gated-gelu", "tie_word_embeddings": False}
    if family == "t5":
        settings["task_specific_params"] = {"translation_en_to_de": {"prefix": "translate English to German: "}}
    kind = transformers.MT5Config if family == "mt5" else transformers.T5Config
    model = transformers.AutoModelForSeq2SeqLM.from_config(kind(**settings))
    if family != "t5":
        model.lm_head.weight = torch.nn.Parameter(model.lm_head.weight.clone())
    if family == "madlad":
        update_json(folder / "tokenizer_config.json", tokenizer_class="T5Tokenizer", extra_ids=0, pad_token="<s>")
    return randomised(model)


def make_fairseq(folder, family):
    """`family` is m2m100, nllb, nllb-legacy, mbart50 or mbart25."""
    is_mbart = family.startswith("mbart")
    pieces = write_pieces(folder / "sentencepiece.bpe.model", model_type="unigram" if is_mbart else "bpe")
    name, rows = {
        "m2m100": ("M2M100Tokenizer", len(M2M_CODES["m2m100"]) + 8),
        "nllb": ("NllbTokenizer", len(NLLB_CODES) + 3),
        "mbart50": ("MBart50Tokenizer", len(MBART_CODES) + 1),
        "mbart25": ("MBartTokenizer", 26),
    }[family.removesuffix("-legacy")]
    update_json(folder / "tokenizer_config.json", tokenizer_class=name)
    if name == "NllbTokenizer":
        # The judge takes the tags from here, in the published order. heed does not read this.
        added = {
            len(pieces) + 1 + index: {"content": tag, "special": True}
            for index, tag in enumerate([*NLLB_CODES, "<mask>"])
        }
        update_json(folder / "tokenizer_config.json", added_tokens_decoder=added, additional_special_tokens=NLLB_CODES)
    if family == "nllb-legacy":
        update_json(folder / "tokenizer_config.json", legacy_behaviour=True)
    if family == "m2m100":
        order = ["<s>", "<pad>", "</s>", "<unk>", *sorted(pieces.id_to_piece(list(range(3, len(pieces)))))]
        (folder / "vocab.json").write_text(json.dumps({piece: index for index, piece in enumerate(order)}))
    kind = transformers.MBartConfig if is_mbart else transformers.M2M100Config
    config = kind(**BART_SIZES, vocab_size=len(pieces) + 1 + rows, decoder_start_token_id=2, forced_eos_token_id=None)
    return randomised(transformers.AutoModelForSeq2SeqLM.from_config(config))


def make(folder, family):
    folder.mkdir(parents=True)
    model = (make_t5 if "t5" in family and "mbart" not in family or family == "madlad" else make_fairseq)(
        folder, family
    )
    model.save_pretrained(folder)
    return model


class Judge:
    """Has a folder's model and tokenizer. `source` and `target` are the model's own codes, for those that have tags."""

    def __init__(self, folder, prefix="", source=None, target=None):
        self.model = transformers.AutoModelForSeq2SeqLM.from_pretrained(folder, dtype=torch.float32).eval()
        languages = {"src_lang": source, "tgt_lang": target} if target else {}
        self.tokenizer = transformers.AutoTokenizer.from_pretrained(folder, **languages)
        self.prefix = prefix
        self.start = [self.model.config.decoder_start_token_id]
        if target:
            tag = self.tokenizer.convert_tokens_to_ids(f"__{target}__" if len(target) == 2 else target)
            self.start = [tag] if type(self.tokenizer).__name__ == "MBartTokenizer" else [*self.start, tag]

    @torch.no_grad()
    def token_scores(self, source, target):
        labels = [*self.tokenizer(target, add_special_tokens=False).input_ids, self.tokenizer.eos_token_id]
        inputs = self.tokenizer(self.prefix + source, return_tensors="pt")
        logits = self.model(**inputs, decoder_input_ids=torch.tensor([self.start + labels[:-1]])).logits[0]
        return logits[len(self.start) - 1 :].log_softmax(-1)[range(len(labels)), labels].tolist()

    def greedy_pieces(self, sources, most):
        """heed never writes a special token, a tag or a row that has no piece, and so neither does this."""
        tokenizer = self.tokenizer
        silent = {*tokenizer.all_special_ids, *range(len(tokenizer), self.model.config.vocab_size)}
        silent |= {index for piece, index in tokenizer.get_vocab().items() if piece in MADLAD_TAGS}
        silent |= set(getattr(tokenizer, "lang_code_to_id", {}).values())
        outputs = self.model.generate(
            **tokenizer([self.prefix + source for source in sources], return_tensors="pt", padding=True),
            decoder_input_ids=torch.tensor([self.start] * len(sources)),
            decoder_start_token_id=self.start[0],
            num_beams=1,
            min_new_tokens=1,
            max_new_tokens=most,
            suppress_tokens=sorted(silent - {tokenizer.eos_token_id}),
        )
        pieces = [tokenizer.convert_ids_to_tokens(row) for row in outputs[:, len(self.start) :].tolist()]
        return [row[: row.index("</s>") + 1] if "</s>" in row else row for row in pieces]
