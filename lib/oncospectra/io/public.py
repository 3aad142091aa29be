"""The public data sets: fetched once from their authors, checked, and read."""

import gzip
import os
import sys
import warnings
from collections.abc import Callable
from contextlib import suppress
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pooch
import requests
from scipy.io import loadmat
lazy import rdata

from ..errors import InputError
from ..spectra import Spectra
from ..waiting import working
from .reader import read_spectra

REGISTRY = pd.read_csv(files("oncospectra.data") / "public_sets.csv", index_col="name")
RETRY_COUNT = 2  # pooch waits 1 s before the first retry and 2 s before the second


class Unavailable(OSError):
    """A public data set is not cached and cannot be downloaded now."""


def fetch(name: str) -> Path:
    """The file of a public set, downloaded first if the cache lacks it. Raises as :func:`load` does."""
    if name not in REGISTRY.index:
        raise InputError(f"There is no data set called {name!r}. The sets are: {', '.join(REGISTRY.index)}.")
    url, checksum = REGISTRY.loc[name, ["url", "sha256"]]
    cache = Path(os.environ.get("ONCOSPECTRA_DATA") or pooch.os_cache("oncospectra")).expanduser()
    path = cache / name / url.rpartition("/")[2]
    if path.exists():
        # Checked here, because pooch would replace a file that differs.
        if pooch.file_hash(path) != checksum:
            raise InputError(
                f"{path} is corrupt: its checksum is wrong. Delete it, and it will be downloaded again."
            )
        return path
    if os.environ.get("ONCOSPECTRA_OFFLINE") == "1":
        raise Unavailable(f"{name} is not in the data cache, and ONCOSPECTRA_OFFLINE=1 forbids a download.")
    _download_file(name, url, checksum, path)
    return path


def _download_file(name: str, url: str, checksum: str, path: Path) -> None:
    """Download the data set ``name`` from ``url`` to ``path``, retrying with backoff, and verify ``checksum``."""
    pooch.get_logger().setLevel("WARNING")  # its notices would put local paths in a notebook
    downloads = pooch.Pooch(
        path.parent,
        base_url="",
        registry={path.name: checksum},
        urls={path.name: url},
        retry_if_failed=RETRY_COUNT,
    )
    try:
        with working(f"Downloading {name}"):
            downloads.fetch(path.name)
    except requests.RequestException as error:
        response = error.response
        cause = type(error).__name__ if response is None else f"HTTP {response.status_code} {response.reason}"
        raise Unavailable(
            f"{name} could not be downloaded from {url} in {RETRY_COUNT + 1} attempts ({cause})."
        ) from error
    except OSError as error:
        cause = error.strerror or "Permission denied"  # pooch's own PermissionError has no strerror
        raise Unavailable(f"{name} could not be saved in the data cache ({cause}).") from error
    except ValueError as error:
        raise InputError(
            f"The download of {path.name} is corrupt: its checksum is wrong. It was not kept."
        ) from error
    with suppress(OSError):  # pooch leaves a file that only its owner can read, which a class could not share
        path.chmod(path.parent.stat().st_mode & 0o666)


def load(name: str) -> Any:
    """A public data set, as :class:`Spectra` (``osipi_dsc`` is a table of curves).

    It is downloaded once, into the folder that ``ONCOSPECTRA_DATA`` names or else the user's cache.

    Raises:
        InputError: The name is unknown, or the file's checksum is wrong.
        OSError: It is not cached, and the download failed or ``ONCOSPECTRA_OFFLINE=1``.
    """
    path = fetch(name)
    data = READERS[name](path)
    if not isinstance(data, Spectra):
        return data
    credit = "Data from {credit}. Licence: {licence}.".format(**REGISTRY.loc[name])
    return data.replace(name=name, notes=(credit, *data.notes))


def load_or_explain(name: str) -> Any:
    """As :func:`load`, but a set that is not to be had prints a sentence and gives ``None``."""
    try:
        return load(name)
    except Unavailable as error:
        print(f"{error} The cells that use it are skipped; `make data` fetches it when you are online.")
        return None


def _r_data(path: Path, name: str) -> Any:
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # about unconverted R classes
        return rdata.read_rda(path)[name]


def _mouse_colon(path: Path) -> Spectra:
    data = _r_data(path, "DATA.c")
    table, names = (
        data["DATA.m"],
        {"Normal": "normal", "Hp": "hyperplasia", "Adenom": "adenoma", "Karzinom": "carcinoma"},
    )
    meta = {
        "label": [names[label] for label in data["Bewertung.m"][: len(table)]],
        "patient": [name.partition("_")[0] for name in data["NAME.m"].tolist()],
    }
    return Spectra(
        table["dim_1"].to_numpy().astype(float), table.to_numpy(), meta, notes=("A patient is a mouse.",)
    )


def _gbm_lymphoma(path: Path) -> Spectra:
    data = loadmat(path, simplify_cells=True)
    gbm, lymphoma = data["GBM_spectrums"], data["lympho_spectrums"]
    # The file's ids look like hospital record numbers, so they are replaced.
    patients = pd.factorize(np.concatenate([data["GBM_patientsID"].astype(str), data["lympho_patientsID"]]))[
        0
    ]
    meta = {
        "label": ["glioblastoma"] * len(gbm) + ["lymphoma"] * len(lymphoma),
        "patient": [f"P{number + 1:02}" for number in patients],
    }
    return Spectra(data["cropped_ramanshift"], np.vstack([gbm, lymphoma]), meta)


def _liver_cells(path: Path) -> Spectra:
    table = pd.read_csv(path, sep="\t", dtype={0: str})
    labels = table.iloc[:, 1].map({"Tum_Nu_FP": "tumour", "NonTum_Nu_FP": "non-tumour"})
    meta = {"label": labels, "patient": labels + " " + table.iloc[:, 0].str.partition(".")[0]}
    return Spectra(table.columns[2:].astype(float), table.iloc[:, 2:], meta, notes=("A patient is a cell.",))


def _blood_and_tumour_cells(path: Path) -> Spectra:
    data, names = _r_data(path, "DATA"), {"l": "leukocyte", "m": "MCF-7", "r": "erythrocyte"}
    meta = {"label": [names[label] for label in data["labels"]], "patient": data["batch"].tolist()}
    axis = data["spec"]["dim_1"].to_numpy().astype(float)
    return Spectra(axis, data["spec"].to_numpy(), meta, notes=("A patient is a culture batch.",))


def _brain_cest(path: Path) -> Spectra:
    data = loadmat(path, simplify_cells=True)
    with np.errstate(divide="ignore", invalid="ignore"):
        z = data["Mz_stack"] / data["M0_stack"]
    m0, b0 = data["M0_stack"][..., 0], data["dB0_stack_ext"]
    brain = np.isfinite(z).all(axis=-1) & np.isfinite(b0) & (m0 > 0.3 * np.nanpercentile(m0, 99))
    meta = dict(zip(["row", "column"], np.nonzero(brain)), m0=m0[brain], b0=b0[brain])
    note = "Voxels with an unsaturated signal above 0.3 of its 99th percentile, from a slice of 128 x 108."
    return Spectra(data["P"]["SEQ"]["w"], z[brain], meta, axis_name="Offset (ppm)", notes=(note,))


def _osipi_dsc(path: Path) -> pd.DataFrame:
    curves = dict.fromkeys(["C_tis", "C_aif"], lambda text: np.array(text.split(), dtype=float))
    return pd.read_csv(path, converters=curves)


def _bladder_maldi(path: Path) -> Spectra:
    # rdata cannot parse this file. Its checksum is pinned, so its arrays stand at known bytes.
    blob, pixels, peaks = gzip.decompress(path.read_bytes()), 3152, 593
    starts = {
        "x": 15180851,
        "y": 15193467,
        "label": 15206447,
        "array": 15263336,
        "core_label": 15276086,
        "core": 15288795,
    }
    meta = pd.DataFrame(
        {name: np.frombuffer(blob, ">i4", pixels, start).astype(int) for name, start in starts.items()}
    )
    meta[["label", "core_label"]] = np.array(["", "stroma", "tumour"])[meta[["label", "core_label"]]]
    intensity = np.frombuffer(blob, ">f8", pixels * peaks, 209388).reshape(pixels, peaks).astype(float)
    axis, note = (
        np.frombuffer(blob, ">f8", peaks, 15162854),
        "A patient is a core: the file has no patient ids.",
    )
    return Spectra(axis, intensity, meta.assign(patient=meta["core"]), axis_name="m/z", notes=(note,))


READERS: dict[str, Callable[[Path], Any]] = {
    "mouse_colon": _mouse_colon,
    "gbm_lymphoma": _gbm_lymphoma,
    "liver_cells": _liver_cells,
    "blood_and_tumour_cells": _blood_and_tumour_cells,
    "cartilage_map": read_spectra,
    "brain_cest": _brain_cest,
    "osipi_dsc": _osipi_dsc,
    "bladder_maldi": _bladder_maldi,
}

if __name__ == "__main__":
    try:
        for set_name in REGISTRY.index:
            print(fetch(set_name))
    except (Unavailable, InputError) as error:
        sys.exit(str(error))
