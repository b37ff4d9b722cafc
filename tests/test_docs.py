import re
from pathlib import Path

import pytest

import evoarena

API = (Path(__file__).parents[1] / "docs/api.md").read_text(encoding="utf-8")
EXAMPLES = re.findall(r"```python\n(.*?)```", API, re.DOTALL)


@pytest.mark.parametrize("example", EXAMPLES, ids=range(len(EXAMPLES)))
def test_api_example_runs(example):
    exec(example, {})


def test_the_public_names_are_the_documented_ones():
    for module, names in re.findall(r"^\| `(evoarena[\w.]*)` \| (.*) \|$", API, re.MULTILINE):
        public = __import__(module, fromlist=["__all__"])
        exported = {name for name in public.__all__ if not isinstance(getattr(public, name), type(evoarena))}
        assert exported == set(re.findall(r"`(\w+)`", names))
