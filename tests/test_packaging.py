import ast
import subprocess
import sys
from pathlib import Path

import pytest

import oncospectra as onco
from oncospectra.errors import needs_extra
from tests.notebook_runner import EXTRA_MODULES

ROOT = Path(__file__).parents[1]
LIB = ROOT / "lib" / "oncospectra"
LAYERS = [
    {"errors", "threads", "waiting"},
    {"spectra"},
    {"io", "simulate"},
    {"audit", "folds", "maldi", "models", "mri", "preprocess", "quality", "scores", "validation"},
    {"exercises", "export", "notebook", "plots", "upload"},
]


def get_loaded_modules(code):
    output = subprocess.check_output(
        [sys.executable, "-c", f"{code}; import sys; print(*sys.modules)"], text=True
    )
    return set(output.split())


def test_importing_the_packages_loads_no_library():
    assert not get_loaded_modules("import oncospectra.mri, oncospectra.maldi") & {"numpy", *EXTRA_MODULES}


@pytest.mark.parametrize("package", [onco, onco.mri, onco.maldi], ids=lambda package: package.__name__)
def test_every_exported_name_resolves(package):
    for name in package.__all__:
        assert getattr(package, name).__name__.rpartition(".")[2] == name


def test_public_names_load_no_extra():
    names = "Spectra evaluate load read_spectra PolynomialBaseline SPASelector PLSDA SOMClassifier mri.estimate_b0 Panel"
    uses = "; ".join(f"onco.{name}" for name in names.split())
    assert not get_loaded_modules(f"import oncospectra as onco; {uses}") & EXTRA_MODULES
    assert issubclass(onco.InputError, ValueError)


def test_lazy_import_of_a_missing_extra_names_its_install_command():
    code = "import sys; sys.modules['SimpleITK'] = None; import oncospectra as onco; onco.mri.register"
    process = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert "ModuleNotFoundError: SimpleITK is not installed" in process.stderr
    assert 'pip install ".[mri]"' in process.stderr


def test_a_missing_extra_names_its_install_command():
    with pytest.raises(ModuleNotFoundError, match=r'pip install "\.\[mri\]"'), needs_extra("mri"):
        import a_package_that_is_not_there  # noqa: F401


@pytest.mark.parametrize("path", sorted(set(LIB.rglob("*.py")) - {LIB / "__init__.py"}), ids=lambda p: p.stem)
def test_imports_run_one_way(path):
    layer = {name: rank for rank, names in enumerate(LAYERS) for name in names}
    parts = path.relative_to(LIB).with_suffix("").parts
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import | ast.ImportFrom):
            modules = [node.module] if getattr(node, "module", None) else [alias.name for alias in node.names]
            for top in (module.partition(".")[0] for module in modules):
                if getattr(node, "level", 0) == len(parts):
                    assert layer[top] <= layer[parts[0]], f"{path.name} imports {top}"
                elif top in ("matplotlib", "ipywidgets", "seaborn"):
                    assert parts[0] in ("plots", "notebook", "upload"), f"{path.name} imports {top}"
