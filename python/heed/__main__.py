"""Runs the heed command, which is a program inside this package."""

import os
import sys
from pathlib import Path


def main() -> None:
    os.execv(Path(__file__).parent / "bin" / "heed", ["heed", *sys.argv[1:]])


if __name__ == "__main__":
    main()
