"""The NetworkX backend, registered as setup.cfg declares it."""

import configparser
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


@pytest.fixture(scope="module")
def run_python(tmp_path_factory):
    """Run Python with the entry points of setup.cfg, whether installed or not."""
    directory = tmp_path_factory.mktemp("site")
    config = configparser.ConfigParser()
    config.read(ROOT / "setup.cfg")
    metadata = directory / "specgraph-0.dist-info"
    metadata.mkdir()
    (metadata / "METADATA").write_text("Name: specgraph\nVersion: 0\n")
    groups = config["options.entry_points"].items()
    (metadata / "entry_points.txt").write_text(
        "\n".join(f"[{group}]{entries}" for group, entries in groups)
    )
    search_path = os.pathsep.join(map(str, (directory, ROOT)))

    def run(*arguments, **environment):
        result = subprocess.run(
            [sys.executable, *arguments],
            cwd=directory,
            env=os.environ | environment | {"PYTHONPATH": search_path},
            capture_output=True,
            text=True,
        )
        assert not result.returncode, result.stdout + result.stderr
        return result.stdout

    return run


def test_calls_agree_with_networkx(run_python):
    run_python("-W", "error", "-m", "tests.backend_calls")


@pytest.mark.parametrize(
    "module",
    [
        "linalg.tests.test_algebraic_connectivity",
        "algorithms.community.tests.test_leiden",
    ],
)
def test_networkx_suite(module, run_python):
    output = run_python(
        *("-m", "pytest", "-q", "--pyargs", f"networkx.{module}"),
        *("-p", "networkx.conftest", "--noconftest", "--backend", "specgraph"),
        "--fallback-to-nx",
    )
    assert int(re.search(r"(\d+) passed", output)[1]) >= 40
