import re
from importlib import import_module
from pathlib import Path

import khenche

ROOT = Path(__file__).parents[2]
PUBLIC = {
    f"{module}.{name}"
    for module, names in {"khenche": khenche.__all__, **khenche.PUBLIC_MODULES}.items()
    for name in names
}


def test_each_public_function_lives_in_its_module():
    assert all(getattr(khenche, name) for name in khenche.__all__)
    for module, names in khenche.PUBLIC_MODULES.items():
        assert {getattr(import_module(module), name).__module__ for name in names} == {module}


def test_the_docs_show_no_other_names():
    docs = "\n".join(
        path.read_text("utf-8") for path in (ROOT / "README.md", *ROOT.glob("docs/*.md"))
    )
    shown = set(re.findall(r"(?<!from )\bkhenche(?:\.\w+)+", docs))
    for module, names in re.findall(r"from (khenche[\w.]*) import ([\w, ]+)", docs):
        shown |= {f"{module}.{name}" for name in names.split(", ")}
    known = PUBLIC | {*khenche.PUBLIC_MODULES, "khenche.Analyzer.load"}
    assert shown - known == set()
