"""The files that install the project agree with each other, and make rejects an unsupported Python."""

import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
import yaml
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[1]
PYPROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())
PYTHON_VERSION = (ROOT / ".python-version").read_text().strip()
EXTRAS = PYPROJECT["project"]["optional-dependencies"]
REQUIREMENT_LISTS = [
    PYPROJECT["project"]["dependencies"],
    *EXTRAS.values(),
    *PYPROJECT["dependency-groups"].values(),
]
REQUIREMENTS = [Requirement(item) for items in REQUIREMENT_LISTS for item in items if isinstance(item, str)]

requires_make = pytest.mark.skipif(not shutil.which("make"), reason="make is not on PATH")


def test_environment_file_takes_only_python_from_conda():
    environment = yaml.safe_load((ROOT / "environment.yml").read_text())
    assert PYPROJECT["project"]["requires-python"] == f">={PYTHON_VERSION}"
    assert environment["channels"] == ["conda-forge", "nodefaults"]
    assert environment["dependencies"] == [
        f"python={PYTHON_VERSION}",
        "pip",
        {"pip": [f"--editable .[{','.join(EXTRAS)}]"]},
    ]


def test_requirements_have_only_lower_bounds():
    assert {specifier.operator for item in REQUIREMENTS for specifier in item.specifier} == {">="}


def test_constraints_pin_every_requirement_without_urls():
    text = (ROOT / "constraints.txt").read_text()
    assert "://" not in text
    constraints = [Requirement(line) for line in text.splitlines() if not line.startswith("#")]
    versions = {item.name: str(item.specifier).removeprefix("==") for item in constraints}
    for requirement in REQUIREMENTS:
        assert versions[canonicalize_name(requirement.name)] in requirement.specifier


def test_every_subpackage_is_in_the_wheel():
    library = ROOT / "lib"
    packages = {".".join(path.parent.relative_to(library).parts) for path in library.rglob("__init__.py")}
    assert packages <= set(PYPROJECT["tool"]["setuptools"]["packages"])


def run_make(directory, *arguments):
    for name in ("Makefile", ".python-version", "pyproject.toml", "constraints.txt"):
        shutil.copy2(ROOT / name, directory)
    # Only PATH is inherited: under `make test`, the environment holds that make's flags and variables.
    environment = {"PATH": os.environ["PATH"]}
    return subprocess.run(
        ["make", *arguments], cwd=directory, env=environment, capture_output=True, text=True
    )


def write_script(path, command):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{command}\n")
    path.chmod(0o755)


def write_old_interpreter(path):
    write_script(path, 'if [ "$1" = --version ]; then echo Python 3.11.2; else echo False; fi')


@requires_make
@pytest.mark.parametrize("target", ["lab", "test"])
@pytest.mark.parametrize(("interpreter", "expected"), [("./old", "3.11.2"), ("./absent", "missing")])
def test_make_reports_an_unsupported_python_in_one_line(tmp_path, target, interpreter, expected):
    write_old_interpreter(tmp_path / "old")
    process = run_make(tmp_path, target, f"PYTHON={interpreter}")
    (line,) = (process.stdout + process.stderr).splitlines()
    assert f"requires Python {PYTHON_VERSION}, but {interpreter} is {expected}." in line
    assert process.returncode != 0
    assert not (tmp_path / ".venv").exists()


@requires_make
def test_make_reports_a_virtual_environment_of_an_older_python(tmp_path):
    write_old_interpreter(tmp_path / ".venv" / "bin" / "python")
    (tmp_path / ".venv" / "pyvenv.cfg").touch()
    (line,) = run_make(tmp_path, "lab").stderr.splitlines()
    assert "is 3.11.2. Delete .venv" in line


@requires_make
@pytest.mark.parametrize(
    ("variables", "expected_arguments"),
    [
        ([], ['--editable ".[mri,maldi,vendor]"']),
        (["EXTRAS=vendor", "TORCH=torch --pre"], ['--editable ".[vendor]"']),
        (["EXTRAS=maldi", "TORCH=torch --pre"], ["torch --pre", '--editable ".[maldi]"']),
        (["EXTRAS=", "CONSTRAINTS=constraints.txt"], ['--constraints constraints.txt --editable "."']),
    ],
)
def test_make_variables_select_the_packages(tmp_path, variables, expected_arguments):
    commands = run_make(
        tmp_path, "--dry-run", "lab", f"PYTHON={sys.executable}", *variables
    ).stdout.splitlines()
    installs = [
        command.partition("--compile-bytecode")[2].strip() for command in commands if "uv pip" in command
    ]
    assert installs == expected_arguments


@requires_make
@pytest.mark.parametrize("variable", ["TORCH='torch>=2.16' --pre", "CONSTRAINTS=constraints.txt"])
def test_make_does_not_reinstall_when_a_variable_is_later_omitted(tmp_path, variable):
    for name in ("python", "uv"):
        write_script(tmp_path / ".venv" / "bin" / name, "true")
    interpreter = f"PYTHON={sys.executable}"
    assert "uv pip install" in run_make(tmp_path, "test", interpreter, variable).stdout
    for target in ("lab", "test"):
        process = run_make(tmp_path, target, interpreter)
        assert process.returncode == 0
        assert "uv pip install" not in process.stdout
    assert not list(tmp_path.glob("=*"))
