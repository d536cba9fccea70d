"""Trains with Marian, which reports each update on stderr. Argument: JOB."""

import shlex
from pathlib import Path

import pymarian

from drivers.job import WARM_UP_STEPS, Job


def main() -> None:
    job = Job.from_command_line()
    model, training = job.config["model"], job.config["training"]
    stack = model["encoder"]
    # Marian knows a SentencePiece model by its suffix.
    vocabulary = Path(job.scratch, "vocabulary.spm")
    vocabulary.symlink_to(job.tokenizer)
    source, target = map(shlex.quote, job.train_files)
    vocabs, output = shlex.quote(str(vocabulary)), shlex.quote(f"{job.scratch}/model.npz")
    flags = f"""
        --model {output} --train-sets {source} {target} --vocabs {vocabs} {vocabs} --tied-embeddings-all
        --type transformer --dim-emb {model["dim"]} --enc-depth {stack["layers"]} --dec-depth {stack["layers"]}
        --transformer-heads {stack["heads"]} --transformer-dim-ffn {stack["ffn_dim"]} --transformer-ffn-activation relu
        --transformer-preprocess n --transformer-postprocess da --transformer-postprocess-top n
        --transformer-dropout {model["dropout"]} --label-smoothing {training["label_smoothing"]}
        --learn-rate {training["learning_rate"]} --clip-norm {training["clip_norm"]} --cost-type ce-sum
        --cpu-threads {job.threads} --sync-sgd --workspace 128 --seed 1 --max-length 256
        --mini-batch-words {training["batch_tokens"]} --maxi-batch 500 --maxi-batch-sort trg --shuffle-in-ram
        --after {WARM_UP_STEPS + job.steps}u --disp-freq 1u --disp-label-counts
    """
    pymarian.Trainer(flags.replace("\n", " ")).train()


if __name__ == "__main__":
    main()
