"""Downloads the built-in models, so that no check waits for them. Exits with 1 if it cannot."""

import sys

from assistant.engine.knowledge.embeddings import (
    BuiltinEmbeddings,
    BuiltinReranker,
    wait_for_models,
)
from assistant.settings import load_settings

cache = load_settings({}).cache
sys.exit(not wait_for_models(BuiltinEmbeddings(cache), BuiltinReranker(cache), patience=60))
