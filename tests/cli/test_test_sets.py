"""Every command takes a marked-up test set as it takes the same sentences in plain lines."""

import json

import pytest
from sacrebleu.metrics import BLEU
from support import bundled, write_lines

SOURCES, REFERENCES = bundled("test.en", 6), bundled("test.de", 6)
OTHERS = [line.replace(" ", " ganz ", 1) for line in REFERENCES]
OUTPUTS = [line.rsplit(" ", 2)[0] + " ganz" for line in OTHERS]


def segments(lines):
    return "".join(f'<seg id="{number}">{line}</seg>\n' for number, line in enumerate(lines, 1))


def write_sgml(path, kind, lines):
    path.write_text(f'<{kind} setid="t">\n<DOC docid=d>\n{segments(lines)}</DOC>\n</{kind}>\n')
    return path


def write_dataset(path, **systems):
    sides = [f'<src lang="en">{segments(SOURCES)}</src>']
    sides += [f'<ref translator="{n}">{segments(lines)}</ref>' for n, lines in enumerate([REFERENCES, OTHERS])]
    sides += [f'<hyp system="{name}">{segments(lines)}</hyp>' for name, lines in systems.items()]
    path.write_text(f'<?xml version="1.0"?>\n<dataset id="t"><doc id="d">{"".join(sides)}</doc></dataset>\n')
    return path


def test_evaluate_scores_the_segments_alone(heed, tmp_path):
    def bleu(hypothesis, reference):
        return heed("evaluate", "--hypothesis", hypothesis, "--reference", reference, "--json").objects[0]["bleu"]

    reference = write_sgml(tmp_path / "ref.sgm", "refset", REFERENCES)
    for hypothesis in write_sgml(tmp_path / "hyp.sgm", "tstset", OUTPUTS), write_lines(tmp_path / "hyp", OUTPUTS):
        assert bleu(hypothesis, reference) == pytest.approx(BLEU().corpus_score(OUTPUTS, [REFERENCES]).score)
    dataset = write_dataset(tmp_path / "all.xml", one=OUTPUTS)
    assert bleu(dataset, dataset) == pytest.approx(BLEU().corpus_score(OUTPUTS, [REFERENCES, OTHERS]).score)


def test_compare_takes_each_system_of_one_file(heed, tmp_path):
    dataset = write_dataset(tmp_path / "all.xml", rough=OUTPUTS, exact=REFERENCES)
    assert "heed compare" in heed("evaluate", "--hypothesis", dataset, "--reference", dataset, status=2).err
    heed("compare", "--hypotheses", dataset, "--reference", dataset, "--source", dataset, "--out", tmp_path / "out")
    systems = json.loads((tmp_path / "out" / "results.json").read_text())["systems"]
    assert [system["name"] for system in systems] == ["all.xml:rough", "all.xml:exact"]


def test_a_model_is_given_the_segments_alone(heed, untrained_model, tmp_path):
    plain = write_lines(tmp_path / "src", SOURCES), write_lines(tmp_path / "ref", REFERENCES)
    marked = write_sgml(tmp_path / "s.sgm", "srcset", SOURCES), write_sgml(tmp_path / "r.sgm", "refset", REFERENCES)

    def outputs(source, reference):
        return [
            heed("translate", untrained_model, "--beam", 1, stdin=source.read_bytes()).out,
            heed("score", untrained_model, "--source", source, "--target", reference).out,
            heed("evaluate", untrained_model, "--beam", 1, "--source", source, "--reference", reference).out,
        ]

    assert outputs(*marked) == outputs(*plain)
