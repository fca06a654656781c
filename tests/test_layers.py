"""Imports between the package's layers point down only, and form no cycle."""

import ast
from graphlib import TopologicalSorter
from pathlib import Path

import specgraph

PACKAGE = Path(specgraph.__file__).parent
# From the top. A module may import from its own layer and from later ones.
LAYERS = [
    "__init__",
    "estimators",
    "backend",
    "drawing",
    "partitioning",
    "metrics",
    "sweep",
    "spectral",
    "graphs",
    "results",
    "constraints",
    "_partitioner",
    "_eigen",
    "_inputs",
    "_arrays",
    "_runtime",
    "errors",
    "_types",
]
MODULES = {
    path.relative_to(PACKAGE).with_suffix("").parts: path
    for path in PACKAGE.rglob("*.py")
}


def resolve_module(name):
    root, *parts = name.split(".")
    candidates = {tuple(parts), (*parts, "__init__")} & MODULES.keys()
    return candidates.pop() if root == "specgraph" and candidates else None


def find_imports(path):
    imported = set()
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            imported |= {resolve_module(alias.name) for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{path} has a relative import"
            imported |= {
                resolve_module(f"{node.module}.{alias.name}")
                or resolve_module(node.module)
                for alias in node.names
            }
    return imported - {None}


IMPORTS = {module: find_imports(path) for module, path in MODULES.items()}


def test_imports_point_down():
    upward = [
        (module, imported)
        for module, imports in IMPORTS.items()
        for imported in imports
        if LAYERS.index(imported[0]) < LAYERS.index(module[0])
    ]
    assert IMPORTS[("__init__",)]
    assert upward == []


def test_imports_form_no_cycle():
    assert len(list(TopologicalSorter(IMPORTS).static_order())) == len(MODULES)
