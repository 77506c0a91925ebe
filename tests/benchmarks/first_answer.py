"""Times the first answer, with empty caches and a model hub that hangs, against a warm one.

python -m tests.benchmarks.first_answer
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.engine.knowledge.hub import serving

QUESTIONS = ("What is out of stock?", "How long does a card refund take?")
MOST_RATIO = 3


def seconds_to_answer(question, **environment):
    """From the command's start to its exit."""
    command = [sys.executable, "-c", "from assistant.cli import main; main()", "ask", question]
    environment = os.environ | {name: str(value) for name, value in environment.items()}
    started = time.perf_counter()
    subprocess.run(command, env=environment, capture_output=True, check=True, timeout=900)
    return time.perf_counter() - started


def ratio(question, folder):
    """The warm run has this machine's caches, so run .ci/fetch_models.py first."""
    with serving() as hub:
        both = {"ASSISTANT_HOME": folder / "home", "HF_ENDPOINT": hub.url}
        empty = {"ASSISTANT_CACHE": folder / "cache", "HF_HUB_CACHE": folder / "hub"}
        first = seconds_to_answer(question, **both, **empty)
        warm = [seconds_to_answer(question, **both) for _ in range(2)][-1]
    print(f"{question} First {first:.1f} s, warm {warm:.1f} s: ", end="")
    print(f"{first / warm:.1f} times as long (at most {MOST_RATIO})")
    return first / warm


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        ratios = [ratio(each, Path(scratch, str(n))) for n, each in enumerate(QUESTIONS)]
    sys.exit(max(ratios) > MOST_RATIO)
