"""The rules on imports that import-linter's contracts in pyproject.toml cannot state."""

import re
import subprocess
import sys
from graphlib import TopologicalSorter
from pathlib import Path

import grimp

from assistant import kit

ROOT = Path(__file__).parents[1]


def test_no_modules_import_each_other_even_for_types():
    graph = grimp.build_graph("assistant", "ui", cache_dir=None)
    imports = {name: graph.find_modules_directly_imported_by(name) for name in graph.modules}
    assert set(TopologicalSorter(imports).static_order()) == graph.modules


def test_a_domain_s_migrations_import_only_the_kit():
    scripts = list(ROOT.glob("assistant/domains/*/migrations/*.py"))
    inside = re.compile(r"^\s*(from|import) assistant(?!\.kit\b)", re.MULTILINE)
    assert scripts
    assert [path for path in scripts if inside.search(path.read_text(encoding="utf-8"))] == []


def test_the_kit_loads_no_heavy_library():
    code = "import sys, assistant.kit; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True).split()
    assert {"langgraph", "langchain_core", "chromadb", "numpy", "gradio"}.isdisjoint(loaded)


def test_every_name_in_the_kit_is_documented():
    page = (ROOT / "docs/domains.md").read_text(encoding="utf-8")
    assert [name for name in kit.__all__ if not re.search(rf"`{name}\b", page)] == []
