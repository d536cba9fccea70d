"""Checks the layer rules on the #include lines of src/ and include/.

1. Every folder of src/ is a layer, named in HEED_LAYERS in CMakeLists.txt.
2. A file includes only from its own layer and from earlier ones.
3. The back ends are reached only through backend/registry.hpp. One may build on the reference, and on no other.
4. Only src/base/os/ includes the operating system's headers.
"""

import os
import re
from pathlib import Path, PurePath

import pytest

ROOT = Path(__file__).parents[2]
INCLUDE = re.compile(r'^[ \t]*#[ \t]*include[ \t]*(["<])([^">]+)[">]', re.MULTILINE)
SYSTEM_HEADER = re.compile(
    r"(sys|linux|asm|bits|net|netinet|arpa|mach)/.*|csignal|"
    r"(aio|dirent|dlfcn|execinfo|fcntl|fnmatch|ftw|glob|grp|ifaddrs|libgen|link|malloc|netdb|poll|pthread|pty|pwd|"
    r"sched|semaphore|signal|spawn|syscall|syslog|termios|ucontext|unistd|utime|wait|windows|wordexp)\.h"
)
REGISTRY = PurePath("src/backend/registry.hpp")


def layers(root):
    return re.search(r"set\(HEED_LAYERS\s([^)]*)\)", (root / "CMakeLists.txt").read_text())[1].split()


def layer_of(path):
    """The public headers belong to `api`, except for the exceptions that every layer throws."""
    if path.parts[0] == "include":
        return "base" if path.name == "error.hpp" else "api"
    return path.parts[1] if path.parts[0] == "src" else None


def back_end_of(path):
    return path.parts[2] if path.is_relative_to("src/backend") and len(path.parts) > 3 else None


def includes(root):
    """Yields each includer, the name as written, and the project's file that the compiler would find, if any."""
    for path in sorted([*root.glob("src/**/*"), *root.glob("include/**/*")]):
        if not path.is_file():
            continue
        for bracket, name in INCLUDE.findall(path.read_text(errors="replace")):
            folders = [*([path.parent] if bracket == '"' else []), root / "src", root / "include"]
            found = [PurePath(os.path.relpath(folder / name, root)) for folder in folders if (folder / name).is_file()]
            yield path.relative_to(root), name, found[0] if found else None


def outside_the_layers(root):
    """Only files count, since git does not track the empty folders that a move leaves behind."""
    entries = {path.relative_to(root).parts[1] for path in root.glob("src/**/[!.]*") if path.is_file()}
    return sorted(entries - set(layers(root)))


def includes_of_later_layers(root):
    order = {layer: index for index, layer in enumerate(layers(root))}
    return [
        f"{path}: {name}"
        for path, name, header in includes(root)
        if header and order.get(layer_of(header), len(order)) > order.get(layer_of(path), -1)
    ]


def includes_across_the_seam(root):
    def allowed(path, header):
        if layer_of(path) != "backend":
            return header == REGISTRY
        # The registry's source file names every back end. A header beside it would pass them on to its includers.
        is_registry_source = back_end_of(path) is None and path.suffix == ".cpp"
        return is_registry_source or back_end_of(header) in (None, "reference", back_end_of(path))

    return [
        f"{path}: {name}"
        for path, name, header in includes(root)
        if header and layer_of(header) == "backend" and not allowed(path, header)
    ]


def includes_of_the_system(root):
    return [
        f"{path}: {name}"
        for path, name, _ in includes(root)
        if SYSTEM_HEADER.fullmatch(name) and not path.is_relative_to("src/base/os")
    ]


RULES = [outside_the_layers, includes_of_later_layers, includes_across_the_seam, includes_of_the_system]


@pytest.mark.parametrize("rule", RULES)
def test_the_sources_have_none(rule):
    assert rule(ROOT) == []


def test_the_includes_of_every_layer_are_read():
    assert {layer_of(path) for path, _, header in includes(ROOT) if header} == set(layers(ROOT))


# A small project that does everything that the rules allow.
LAWFUL = {
    "CMakeLists.txt": "set(HEED_LAYERS base backend\n                train api)",
    "include/heed/error.hpp": "#include <stdexcept>",
    "include/heed/heed.hpp": '#include "heed/error.hpp"',
    "src/base/error.hpp": '#include "heed/error.hpp"\n// #include "train/trainer.hpp"',
    "src/base/os/files.cpp": '#include <unistd.h>\n#include <sys/stat.h>\n#include "../error.hpp"',
    "src/backend/registry.hpp": '#include "base/error.hpp"',
    "src/backend/registry.cpp": '#include "backend/cpu/backend.hpp"\n#include "reference/backend.hpp"',
    "src/backend/shared.hpp": "",
    "src/backend/cpu/backend.hpp": '#include "backend/shared.hpp"\n#include <hwy/highway.h>',
    "src/backend/cpu/x86/gemm.cpp": '#include "backend/cpu/backend.hpp"',
    "src/backend/reference/backend.hpp": "#include <Eigen/Core>",
    "src/train/trainer.hpp": '#include "backend/registry.hpp"\n#include "embedded/page.html.inc"',
    "src/api/api.cpp": '#include "heed/heed.hpp"\n#include <train/trainer.hpp>',
    "tests/support.hpp": "",
}


def violations(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text + "\n")
    return {rule: found for rule in RULES if (found := rule(root))}


def test_a_lawful_project_passes(tmp_path):
    (tmp_path / "src/empty/folder").mkdir(parents=True)
    assert violations(tmp_path, LAWFUL) == {}


@pytest.mark.parametrize(("path", "entry"), [("src/misc/helpers.cpp", "misc"), ("src/helpers.hpp", "helpers.hpp")])
def test_code_outside_the_layers_is_caught(tmp_path, path, entry):
    assert violations(tmp_path, LAWFUL | {path: ""}) == {outside_the_layers: [entry]}


@pytest.mark.parametrize(
    ("rule", "path", "line"),
    [
        (includes_of_later_layers, "src/base/new.cpp", '#include "train/trainer.hpp"'),
        (includes_of_later_layers, "src/base/new.cpp", "#include <train/trainer.hpp>"),
        (includes_of_later_layers, "src/base/new.cpp", '  #  include"train/trainer.hpp"  // A comment.'),
        (includes_of_later_layers, "src/base/os/new.hpp", '#include "../../train/trainer.hpp"'),
        (includes_of_later_layers, "src/base/new.cpp", "#include <base/../train/trainer.hpp>"),
        (includes_of_later_layers, "src/base/new.cpp", '#include "backend/registry.hpp"'),
        (includes_of_later_layers, "src/train/new.cpp", "#include <heed/heed.hpp>"),
        (includes_of_later_layers, "src/api/new.cpp", '#include "../../tests/support.hpp"'),
        (includes_across_the_seam, "src/train/new.cpp", '#include "backend/cpu/backend.hpp"'),
        (includes_across_the_seam, "src/train/new.cpp", "#include <backend/shared.hpp>"),
        (includes_across_the_seam, "src/train/new.cpp", '#include "../backend/reference/backend.hpp"'),
        (includes_across_the_seam, "src/backend/gpu/new.cpp", '#include "backend/cpu/backend.hpp"'),
        (includes_across_the_seam, "src/backend/reference/new.cpp", '#include "../cpu/backend.hpp"'),
        (includes_across_the_seam, "src/backend/registry.hpp", '#include "cpu/backend.hpp"'),
        (includes_of_the_system, "src/base/new.cpp", "#include <unistd.h>"),
        (includes_of_the_system, "src/backend/cpu/new.cpp", "#include <sys/mman.h>"),
        (includes_of_the_system, "src/train/os/new.cpp", "#include <csignal>"),
        (includes_of_the_system, "include/heed/new.hpp", '#include "dlfcn.h"'),
    ],
)
def test_a_planted_include_is_caught(tmp_path, rule, path, line):
    name = re.split('["<>]', line)[1]
    assert violations(tmp_path, LAWFUL | {path: f"#pragma once\n{line}"}) == {rule: [f"{path}: {name}"]}
