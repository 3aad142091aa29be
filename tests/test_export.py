import json

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

import oncospectra as onco
from oncospectra import export

SPECTRA = onco.Spectra([1, 2], [[3, 4]], {"label": ["é"]})


def test_formulas_are_defused_and_numbers_kept(tmp_path):
    table = pd.DataFrame({"=A1": ["=1+1", " @x", "-2+3", "a;=b", "é"], "n": -1.5}, index=["+r", *"abcd"])
    export.save(tmp_path, SPECTRA, {}, {"t": table}, {})
    saved = pd.read_csv(tmp_path / "t.csv", encoding="utf-8-sig", index_col=0)
    assert saved.to_dict("list") == {"'=A1": ["'=1+1", "' @x", "'-2+3", "a;=b", "é"], "n": [-1.5] * 5}
    assert saved.index[0] == "'+r"


@pytest.mark.parametrize(("kind", "start"), [("svg", b"<?xml"), ("png", b"\x89PNG")])
def test_figures_and_settings(tmp_path, kind, start):
    settings = {"model": onco.PLSDA(3), "width": np.int64(7)}
    assert export.save(tmp_path, SPECTRA, settings, {}, {"f": Figure()}, kind) == [
        f"f.{kind}",
        "settings.json",
    ]
    assert (tmp_path / f"f.{kind}").read_bytes().startswith(start)
    record = json.loads((tmp_path / "settings.json").read_text("utf-8"))
    assert record["settings"] == {"model": {"PLSDA": {"n_components": 3, "balanced": False}}, "width": 7}
    assert record["versions"]["numpy"] == np.__version__


def test_the_checksum_follows_intensities_and_labels(tmp_path):
    def checksum(name, spectra):
        export.save(tmp_path / name, spectra, {}, {}, {})
        return json.loads((tmp_path / name / "settings.json").read_text("utf-8"))["data"]["sha256"]

    others = [SPECTRA, SPECTRA, SPECTRA.assign(label="b"), SPECTRA.replace(intensity=[[3, 5]])]
    assert len(set(map(checksum, "abcd", others, strict=True))) == 3


def test_nothing_is_overwritten(tmp_path):
    (mine := tmp_path / "settings.json").write_text("mine", "utf-8")
    for target in (tmp_path, mine):
        with pytest.raises(onco.InputError, match="already in use"):
            export.save(target, SPECTRA, {}, {}, {})
    assert mine.read_text("utf-8") == "mine"
