"""When the system lets no thread start, heed works with fewer or says why it cannot."""

import resource

import pytest
from support import as_text, bundled, write_config

# A thread's stack is as large as RLIMIT_STACK says. Unlike the limit on processes, these bind root too.
NO_THREADS = {resource.RLIMIT_STACK: 4 << 30, resource.RLIMIT_AS: 3 << 30}
TWO_THREADS = {resource.RLIMIT_STACK: 2 << 30, resource.RLIMIT_AS: 6 << 30}


@pytest.mark.parametrize("limits", [NO_THREADS, TWO_THREADS], ids=["none", "two"])
@pytest.mark.parametrize("lines", [1, 40])
def test_translating_uses_fewer_threads(heed, model, limits, lines):
    text = as_text(bundled("test.en", lines))
    result = heed("translate", model, "--threads", 8, stdin=text, limits=limits)
    assert result.out == heed("translate", model, stdin=text).out
    assert result.err.count("ulimit -u") == 1


def test_training_names_the_limit_or_uses_fewer_threads(heed, tmp_path):
    config = write_config(tmp_path, pairs=200, tokenizer={"size": 333})
    assert "ulimit -u" in heed("train", config, "--threads", 4, limits=NO_THREADS, status=1).err.splitlines()[-1]
    heed("train", config, "--overwrite", "--set", "training.max_steps=1")
    result = heed("train", config, "--resume", "--set", "training.max_steps=3", "--threads", 4, limits=NO_THREADS)
    assert "uses fewer" in result.err
