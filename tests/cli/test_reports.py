"""Compares files of translations, which needs no training."""

import csv
import json
import random
import re
import shutil
import subprocess
import xml.dom.minidom

import numpy as np
import pytest
import sacrebleu
from sacrebleu.significance import PairedTest
from support import bundled, results, write_lines

REFERENCE = bundled("test.de", 300)


def damaged(share, seed):
    chance = random.Random(seed)
    return [" ".join(word if chance.random() > share else "x" for word in line.split()) for line in REFERENCE]


@pytest.fixture
def compare(heed, tmp_path):
    write_lines(tmp_path / "reference", REFERENCE)

    def run(*arguments, status=0):
        return heed("compare", *arguments, "--reference", "reference", "--out", "out", cwd=tmp_path, status=status)

    return run


def seed_groups(folder, shares, seeds=3):
    options = []
    for number, (name, share) in enumerate(shares.items()):
        files = [write_lines(folder / f"{number}.{seed}", damaged(share, 10 * number + seed)) for seed in range(seeds)]
        options += ["--system", f"{name}={','.join(file.name for file in files)}"]
    return options


def test_a_lone_run_beside_several_is_pointed_out(compare, tmp_path):
    lone = write_lines(tmp_path / "lone", damaged(0.2, 99))
    assert "Only one run: theirs." in compare("--system", f"theirs={lone}", *seed_groups(tmp_path, {"ours": 0.1})).out
    assert "A single run is assumed to vary" in (tmp_path / "out/method.tex").read_text()


def test_a_papers_own_method_is_not_overwritten(compare, tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out/method.tex").write_text("mine")
    assert "not from a report" in compare(*seed_groups(tmp_path, {"a": 0.1, "b": 0.2}), status=2).err
    assert (tmp_path / "out/method.tex").read_text() == "mine"


def test_translations_get_sacrebleus_scores_and_p_values(compare, tmp_path):
    outputs = {"base": damaged(0.2, 1), "near": damaged(0.19, 2), "far": damaged(0.1, 3)}
    outputs["copy"] = outputs["base"]
    text = compare("--hypotheses", *(write_lines(tmp_path / name, lines) for name, lines in outputs.items())).out
    systems = results(tmp_path / "out")["systems"]
    assert [system["name"] for system in systems] == list(outputs)
    judges = {"bleu": sacrebleu.corpus_bleu, "chrf": sacrebleu.corpus_chrf, "ter": sacrebleu.corpus_ter}
    for system, lines in zip(systems, outputs.values(), strict=True):
        for name, judge in judges.items():
            assert system[name] == pytest.approx(judge(lines, [REFERENCE]).score, abs=1e-6)
        assert system["length_ratio"] == pytest.approx(sacrebleu.corpus_bleu(lines, [REFERENCE]).ratio)

    def judged(kind):
        metric = {"BLEU": sacrebleu.BLEU(references=[REFERENCE])}
        return PairedTest(list(outputs.items())[:3], metric, None, kind, 4000)()[1]["BLEU"][1:]

    for system, bootstrap, randomised in zip(systems[1:3], judged("bs"), judged("ar"), strict=True):
        assert system["p_value_sacrebleu"] == pytest.approx(bootstrap.p_value, abs=0.04)
        assert system["p_value"] == pytest.approx(randomised.p_value, abs=0.04)
        assert (system["bleu_high"] - system["bleu_low"]) / 2 == pytest.approx(bootstrap.ci, rel=0.15)
    assert (systems[3]["difference"], systems[3]["p_value"]) == (0, 1)
    for verdict in ("verdict", "chrf_verdict", "ter_verdict"):
        assert [system[verdict] for system in systems] == ["baseline", "noise", "better", "noise"]
    assert systems[2]["p_value_holm"] == pytest.approx(3 * systems[2]["p_value"])
    assert "far is better than base" in text
    assert "near against base is inconclusive" in text
    assert "noise" not in text


def test_names_stay_text_in_every_file(heed, tmp_path):
    names = ["=1+1", 'a<b & "c", 100%_|', "中文"]
    files = [write_lines(tmp_path / name, ["</script><b>Wir singen.", name]) for name in names]
    heed("compare", "--hypotheses", *files, "--reference", files[0], "--out", tmp_path / "out")
    assert [system["name"] for system in results(tmp_path / "out")["systems"]] == names
    with open(tmp_path / "out/results.csv", encoding="utf-8-sig", newline="") as file:
        assert [row["name"] for row in csv.DictReader(file)] == ["'=1+1", *names[1:]]
    assert "<b>" not in (tmp_path / "out/report.html").read_text()
    assert r"100\%\_" in (tmp_path / "out/results.tex").read_text()
    ranking = xml.dom.minidom.parse(str(tmp_path / "out/figures/ranking.svg"))
    assert set(names) <= {node.firstChild.data for node in ranking.getElementsByTagName("text") if node.firstChild}


def test_seed_groups_are_tested_in_all_pairs_by_the_chosen_metric(compare, tmp_path):
    write_lines(tmp_path / "single", damaged(0.3, 99))
    groups = seed_groups(tmp_path, {"base": 0.2, "same": 0.2, "good": 0.1})
    text = compare(*groups[:4], "--hypotheses", "single", *groups[4:], "--metric", "ter").out
    found = results(tmp_path / "out")
    base, same, single, good = found["systems"]
    assert [system["finished_runs"] for system in found["systems"]] == [3, 3, 1, 3]
    assert good["ter"] == pytest.approx(np.mean([run["ter"] for run in good["runs"]]))
    assert good["difference"] == good["ter_difference"] == pytest.approx(good["ter"] - base["ter"])
    assert (same["verdict"], single["verdict"], good["verdict"], good["paired"]) == ("noise", "worse", "better", False)
    assert {(pair["first"], pair["second"]): pair["verdict"] for pair in found["pairs"]} == {
        (1, 0): "noise",
        **{(2, other): "worse" for other in (0, 1)},
        **{(3, other): "better" for other in (0, 1, 2)},
    }
    assert re.search(r"same against base is inconclusive.* settle it", text)
    assert "The main metric is TER" in found["method"]
    assert found["bleu_signature"] in found["method"]


def test_outside_scores_get_the_same_statistics(compare, tmp_path):
    chance = np.random.default_rng(1)
    errors = [chance.normal(mean, 0.1, len(REFERENCE)) for mean in (0.5, 0.45)]
    (tmp_path / "a").write_bytes("\r\n".join(map(str, errors[0])).encode("utf-16"))
    write_lines(tmp_path / "b", [*(f" {value:+e} " for value in errors[1]), ""])
    groups = seed_groups(tmp_path, {"base": 0.1, "other": 0.2}, seeds=1)
    text = compare(*groups, "--scores", "metricx=a,b", "--lower-is-better", "metricx", "--metric", "metricx").out
    other = results(tmp_path / "out")["systems"][1]
    gaps = errors[1] - errors[0]
    assert (other["metricx"], other["difference"]) == pytest.approx((errors[1].mean(), gaps.mean()), abs=1e-6)
    assert other["difference_high"] - gaps.mean() == pytest.approx(1.968 * gaps.std(ddof=1) / 300**0.5, rel=0.1)
    assert (other["verdict"], other["bleu_verdict"]) == ("better", "worse")
    assert "But it is worse by BLEU" in text


@pytest.mark.parametrize(
    ("lines", "options", "message"),
    [
        (["1"] * 299, ["--scores", "comet=s,s"], "s, line 300: the file has 299 scores"),
        (["1"] * 301, ["--scores", "comet=s,s"], "s, line 301"),
        *(
            (["1"] * 6 + [bad] + ["1"] * 293, ["--scores", "comet=s,s"], "s, line 7")
            for bad in ("good", "", "nan", "0,5")
        ),
        (["1"] * 300, ["--scores", "comet=s"], "in this order: base; other"),
        *((["1"] * 300, ["--scores", f"{name}=s,s"], "another") for name in ("BLEU", "verdict", "ter_sd", "seed")),
        (["1"] * 300, ["--scores", "../up=s,s"], "letters"),
        (["1"] * 300, ["--scores", "s"], "NAME=FILE"),
        (["1"] * 300, ["--system", "base=s"], "two systems"),
        (["1"] * 300, ["--system", "third=s,./s"], "twice"),
        (["1"] * 300, ["--metric", "loss"], "to be a model"),
    ],
)
def test_a_faulty_score_or_name_is_refused(compare, tmp_path, lines, options, message):
    write_lines(tmp_path / "s", lines)
    assert message in compare(*seed_groups(tmp_path, {"base": 0.1, "other": 0.2}, 1), *options, status=2).err
    assert not (tmp_path / "out/results.json").exists()


def test_words_are_grouped_by_their_frequency_in_the_training_text(heed, tmp_path):
    write_lines(tmp_path / "train", ["a a a b", "a a"])
    write_lines(tmp_path / "reference", ["a b c", "a a d"])
    write_lines(tmp_path / "output", ["a a c", "a e f"])
    heed(
        *["compare", "--hypotheses", "output", "--reference", "reference", "--frequencies", "train", "--out", "out"],
        cwd=tmp_path,
    )
    found = results(tmp_path / "out")
    assert [tuple(group.values()) for group in found["word_groups"]] == [(0, 0, 2), (1, 1, 1), (5, 9, 3)]
    assert found["systems"][0]["word_accuracy"] == pytest.approx([200 * 1 / (3 + 2), 0, 200 * 2 / (3 + 3)])


def test_a_report_is_drawn_again_from_its_results(heed, model, rnn_model, tmp_path):
    heed("compare", "--models", model, rnn_model, "--metric", "loss", "--out", tmp_path / "first")
    heed("compare", "--redraw", tmp_path / "first/results.json", "--out", tmp_path / "again")
    drawn = [path for path in (tmp_path / "again").rglob("*.*") if path.suffix not in (".html", ".pdf")]
    assert len(drawn) > 12
    for path in drawn:
        assert path.read_text() == (tmp_path / "first" / path.relative_to(tmp_path / "again")).read_text()
    found = results(tmp_path / "first")
    assert not any(line in json.dumps(found, ensure_ascii=False) for line in bundled("test.de", 30))
    for damage in ({"systems": []}, {"metric": "comet"}, {"length_groups": []}, {"pairs": [{"first": 9}]}):
        (tmp_path / "bad.json").write_text(json.dumps({**found, **damage}))
        assert "not a whole" in heed("compare", "--redraw", tmp_path / "bad.json", "--out", tmp_path, status=2).err


# This is the type area of the ACL's style: two columns of 7.7 cm, at 11 points. Its Times is narrower than this font.
PAPER = r"""\documentclass[11pt,twocolumn]{article}
\usepackage{booktabs}
\setlength{\textwidth}{16cm}\setlength{\columnsep}{0.6cm}
\begin{document}
\input{out/method.tex}
\begin{table}\centering\input{out/results.tex}\caption{Results}\end{table}
\begin{table}\centering\input{models/results.tex}\caption{Models}\end{table}
\begin{figure*}\pdfximage width\textwidth{out/figures/ranking.pdf}\pdfrefximage\pdflastximage\end{figure*}
\end{document}
"""


@pytest.mark.skipif(not (shutil.which("pdflatex") and shutil.which("pdffonts")), reason="LaTeX or Poppler is missing")
def test_the_tables_the_method_and_the_figures_go_into_a_paper(heed, compare, model, rnn_model, tmp_path):
    names = {r"[a_b] 50% & #1 \x ~^{}$ <|>": 0.2, "dot(q, k) / sqrt(d) - param(0.5) * abs(i - j)": 0.1, "M" * 40: 0.3}
    compare(*seed_groups(tmp_path, names))
    heed("compare", "--models", model, rnn_model, "--out", tmp_path / "models")
    (tmp_path / "paper.tex").write_text(PAPER)

    def output_of(*command):
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True).stdout

    assert "Overfull" not in output_of("pdflatex", "-halt-on-error", "-interaction=nonstopmode", "paper.tex")
    text = output_of("pdftotext", "paper.pdf", "-")
    for system in results(tmp_path / "out")["systems"]:
        assert f"{system['bleu']:.1f}" in text
    assert "BLEU, with 95% intervals" in text
    fonts = output_of("pdffonts", "out/figures/ranking.pdf").splitlines()[2:]
    assert {line.split()[-5] for line in fonts} == {"yes"}
