"""Loads `heed serve` on loopback, checks every answer, and compares its throughput with that of `heed translate`.

    python benchmarks/serve_load.py MODEL SENTENCES [--clients 64] [--seconds 60]

Each client sends one sentence, waits for the answer, and sends the next. The clients run on the server's machine.
"""

import argparse
import asyncio
import itertools
import json
import re
import subprocess
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from workloads import ROOT, read_lines


@dataclass
class Tally:
    latencies: list[float] = field(default_factory=list)
    wrong: int = 0
    memory_mib: list[float] = field(default_factory=list)


def http_request(sentence: str) -> bytes:
    body = json.dumps({"q": sentence}).encode()
    return b"POST /translate HTTP/1.1\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n%s" % (
        len(body),
        body,
    )


async def client(port: int, cases: Iterator[tuple[bytes, str]], deadline: float, tally: Tally) -> None:
    """A lost answer raises an exception, which ends the benchmark."""
    while time.monotonic() < deadline:
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        head = b""
        while time.monotonic() < deadline and b"Connection: close" not in head:
            request, expected = next(cases)
            start = time.monotonic()
            writer.write(request)
            head = await reader.readuntil(b"\r\n\r\n")
            body = await reader.readexactly(int(head.split(b"Content-Length: ")[1].split()[0]))
            tally.latencies.append(time.monotonic() - start)
            tally.wrong += json.loads(body).get("translatedText") != expected
        writer.close()


async def watch_memory(process: int, seconds: float, tally: Tally) -> None:
    for _ in range(6):
        await asyncio.sleep(seconds / 6)
        status = Path(f"/proc/{process}/status").read_text()
        tally.memory_mib.append(int(status.split("VmRSS:")[1].split()[0]) / 1024)


async def load(port: int, process: int, cases: list[tuple[bytes, str]], options: argparse.Namespace) -> Tally:
    tally, turns, deadline = Tally(), itertools.cycle(cases), time.monotonic() + options.seconds
    clients = (client(port, turns, deadline, tally) for _ in range(options.clients))
    await asyncio.wait_for(
        asyncio.gather(watch_memory(process, options.seconds, tally), *clients), options.seconds + 60
    )
    return tally


def translate_in_bulk(sentences: list[str], options: argparse.Namespace) -> tuple[list[str], float]:
    """The translations, and sentences a second."""
    repeats = 10
    command = [options.heed, "translate", options.model, "--split-sentences"]
    start = time.monotonic()
    done = subprocess.run(command, input="\n".join(sentences * repeats), capture_output=True, text=True, check=True)
    return done.stdout.split("\n")[: len(sentences)], repeats * len(sentences) / (time.monotonic() - start)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("model", type=Path)
    parser.add_argument("sentences", type=Path)
    parser.add_argument("--heed", type=Path, default=ROOT / "build/heed")
    parser.add_argument("--clients", type=int, default=64)
    parser.add_argument("--seconds", type=float, default=60)
    options = parser.parse_args()
    sentences = read_lines(options.sentences)
    translations, bulk = translate_in_bulk(sentences, options)
    cases = list(zip(map(http_request, sentences), translations, strict=True))
    with subprocess.Popen(
        [options.heed, "serve", options.model, "--port", "0"], stderr=subprocess.PIPE, text=True
    ) as server:
        try:
            port = next(int(found[1]) for line in server.stderr or () if (found := re.search(r"http://.*:(\d+)", line)))
            start = time.monotonic()
            tally = asyncio.run(load(port, server.pid, cases, options))
            served = len(tally.latencies) / (time.monotonic() - start)
        finally:
            server.terminate()
    latencies = sorted(tally.latencies)
    print(f"answers: {len(latencies)}, of which wrong: {tally.wrong}")
    print(f"sentences a second: {served:.0f} served, {bulk:.0f} in bulk; ratio {served / bulk:.2f}")
    print(
        "latency, ms: median {:.0f}, 99th percentile {:.0f}".format(
            *(1000 * latencies[len(latencies) * p // 100] for p in (50, 99))
        )
    )
    print("memory over time, MiB:", *(f"{value:.0f}" for value in tally.memory_mib))
    return int(tally.wrong > 0)


if __name__ == "__main__":
    sys.exit(main())
