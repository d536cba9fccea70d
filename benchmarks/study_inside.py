"""Aligns words and removes heads with an experiment's models, for scripts/study.sh: study_inside.py HEED FOLDER"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

# The aligner's rule was chosen on this many of the first gold pairs.
TUNING_PAIRS = 150


def error_rates(heed: str, models: dict[str, list[str]], scratch: Path) -> dict[str, list[float]]:
    command = ["--json"]
    for option, suffix in [("--source", "en"), ("--target", "fr"), ("--gold", "gold")]:
        whole = Path(os.environ.get("HEED_DATA", ""), "align", f"enfr.{suffix}")
        if not whole.is_file():
            sys.exit(f"{whole} is missing. Set HEED_DATA to a folder that holds the Hansards pairs and their links.")
        (scratch / suffix).write_bytes(b"".join(whole.read_bytes().splitlines(keepends=True)[TUNING_PAIRS:]))
        command += [option, str(scratch / suffix)]
    return {
        name: [json.loads(subprocess.check_output([heed, "align", model, *command]))["aer"] for model in seeds]
        for name, seeds in models.items()
    }


def pruning(heed: str, model: str, scratch: Path) -> Any:
    subprocess.check_output([heed, "analyze", model, "--limit", "300", "--out", scratch / "heads"])
    return json.loads((scratch / "heads/results.json").read_text())["pruning"]


def main() -> None:
    heed, experiment = sys.argv[1], Path(sys.argv[2])
    systems = json.loads((experiment / "results.json").read_text())["systems"]
    models = {system["name"]: [run["origin"] for run in system["runs"]] for system in systems}
    with tempfile.TemporaryDirectory() as folder:
        results: dict[str, Any] = {"pruning": [pruning(heed, model, Path(folder)) for model in models["Transformer"]]}
        if experiment.name.endswith("europarl"):
            results["aer"] = error_rates(heed, models, Path(folder))
    (experiment / "inside.json").write_text(json.dumps(results, indent=2) + "\n")


if __name__ == "__main__":
    main()
