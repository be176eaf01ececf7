import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

from tests.support import ROOT

PACKAGES = ("evo", "evocircuit", "fitness", "genomes", "hardware", "runs")


def test_a_wheel_holds_every_file_that_the_packages_read():
    for package in PACKAGES:
        shutil.copytree(ROOT / package, f"source/{package}", ignore=shutil.ignore_patterns("__pycache__"))
    expected = {path.relative_to("source").as_posix() for path in Path("source").rglob("*") if path.is_file()}
    for name in ("setup.cfg", "pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, "source")
    build = "from setuptools import build_meta; build_meta.build_wheel('..')"
    subprocess.run([sys.executable, "-c", build], cwd="source", capture_output=True, check=True)
    with zipfile.ZipFile(next(Path().glob("evocircuit-*.whl"))) as wheel:
        held = {name for name in wheel.namelist() if ".dist-info/" not in name}
    assert held == expected - {"hardware/printed/process.toml"}  # the recipe, which only a refit needs
