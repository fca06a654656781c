"""Run the examples, and the code in the README and the manual."""

import re
import runpy
import sys
from pathlib import Path

import networkx as nx
import pytest

import specgraph as sg

ROOT = Path(__file__).parents[1]
GRAPHML_EXAMPLE = ROOT / "examples" / "your_graph.py"
EXAMPLES = sorted(set(ROOT.glob("examples/*.py")) - {GRAPHML_EXAMPLE})
CODE = re.compile(r"(?ms)^```python\n(.*?)^```(?:\n\n```text\n(.*?)^```)?")
ALL_PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
PAGES = [page for page in ALL_PAGES if CODE.search(page.read_text("utf-8"))]


@pytest.fixture
def run_script(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)

    def run_as_main(script, *arguments):
        monkeypatch.setattr(sys, "argv", [str(script), *arguments])
        runpy.run_path(str(script), run_name="__main__")

    return run_as_main


@pytest.mark.parametrize("script", EXAMPLES, ids=lambda path: path.name)
def test_example(script, run_script):
    assert "assert " in script.read_text("utf-8")
    run_script(script)


def test_the_graphml_example(run_script):
    G = nx.karate_club_graph().to_directed()
    del G.nodes[3]["club"]
    nx.write_graphml(G, "club.graphml")
    run_script(GRAPHML_EXAMPLE, "club.graphml", "club", "-k", "3")
    saved = nx.read_graphml("club-clusters.graphml")
    assert saved.size() == G.size() and Path("club-clusters.png").stat().st_size
    assert (
        sg.group_balance(sg.symmetrize(saved), "fair_cluster", "club", missing="ignore")
        >= 0.8
    )
    with pytest.raises(SystemExit):  # It overwrites nothing.
        run_script(GRAPHML_EXAMPLE, "club.graphml", "club")


def test_the_graphml_example_applies_default_weights(run_script):
    G = nx.cycle_graph(4)
    nx.set_node_attributes(G, "a", "group")
    G.graph["edge_default"] = {"weight": 9}
    G.edges[0, 1]["weight"] = G.edges[2, 3]["weight"] = 3
    nx.write_graphml(G, "cycle.graphml")
    run_script(GRAPHML_EXAMPLE, "cycle.graphml", "group", "-k", "2")
    clusters = nx.read_graphml("cycle-clusters.graphml").nodes(data="fair_cluster")
    assert clusters["0"] == clusters["3"] != clusters["1"] == clusters["2"]


@pytest.mark.parametrize("page", PAGES, ids=lambda path: path.name)
def test_page(page, run_script, capsys):
    """A page's code runs, and prints the ``text`` block that follows any of it."""
    namespace, blocks = {}, CODE.findall(page.read_text("utf-8"))
    for code, expected in blocks:
        exec(compile(code, page.name, "exec"), namespace)
        actual = capsys.readouterr().out
        if expected:
            assert actual.split() == expected.split()
        for name in re.findall(r'savefig\("(.+?)"', code):
            assert Path(name).stat().st_size
    assert any("sg." in code or "specgraph" in code for code, _ in blocks)


@pytest.mark.parametrize("page", ALL_PAGES, ids=lambda path: path.name)
def test_the_names_and_links_of_a_page_exist(page):
    text = page.read_text("utf-8")
    assert set(re.findall(r"\bsg\.([A-Za-z]\w*)", text)) <= set(sg.__all__)
    # Building the manual draws the images that are not in the repository.
    for target in re.findall(r"\]\(([\w./-]+\.(?:md|py|rst))[#)]", text):
        assert (page.parent / target).exists(), target


def test_the_reference_lists_every_public_name():
    listed = re.findall(
        r"^   (\w+)$", (ROOT / "docs" / "api.rst").read_text("utf-8"), re.MULTILINE
    )
    assert sorted(listed) == sorted(sg.__all__)
