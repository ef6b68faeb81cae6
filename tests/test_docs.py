"""The code in the README, the manual, the docstrings and examples/ runs."""

import doctest
import re
import subprocess
import sys
from pathlib import Path

import pytest

import iagacore as ic

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
EXAMPLES = {
    "ask_tell.py": "0 wrong bits",
    "cluster.py": "23 alternations",
    "compression.py": "smaller than the default",
    "feature_selection.py": "test accuracy 0.9",
    "knapsack.py": "of 500",
    "royal_road.py": "reached the target",
}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_pages(page, tmp_path):
    text = page.read_text(encoding="utf-8")
    for link in re.findall(r"\]\((?!http|#)([^)#]+)", text):
        assert (page.parent / link).exists()
    code = "\n".join(re.findall(r"^```python\n(.*?)^```", text, re.M | re.S))
    done = subprocess.run(
        [sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    for promised in re.findall(r"^print\(.*\)  # (.*)", code, re.M):
        assert promised in done.stdout.splitlines()


@pytest.mark.parametrize("example", sorted(ROOT.glob("examples/*.py")), ids=lambda path: path.name)
def test_examples(example):
    assert EXAMPLES[example.name] in subprocess.check_output([sys.executable, example], text=True)


@pytest.mark.parametrize("module", [ic.run.optimize, ic.run.optimizer])
def test_docstrings(module):
    failed, attempted = doctest.testmod(module)
    assert (failed, attempted > 0) == (0, True)
