"""Trains the planner's weights that ship with the built-in domains.

    python -m tests.retrain retail library

Run it when test_weights.py says that they no longer match their sources.
"""

import sys

from assistant.domains import find_domain
from assistant.engine.mentions.scanner import Scanner
from assistant.engine.planning.training import train
from assistant.engine.planning.weights import FILE, sources_digest, write

if __name__ == "__main__":
    for domain in map(find_domain, sys.argv[1:]):
        write(train(domain, Scanner(domain)), domain.data / FILE, sources_digest(domain))
        print(f"Wrote {domain.data / FILE}")
