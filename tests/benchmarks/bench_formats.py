"""Every reader but that of text, beside the bare library call, which checks nothing; and each public set."""

import io
import os
import tempfile
from contextlib import redirect_stderr
from pathlib import Path

import jcamp
import nibabel as nib
import numpy as np
import pandas as pd
import wdf
from pyimzml.ImzMLParser import ImzMLParser
from pyimzml.ImzMLWriter import ImzMLWriter
from spc_io.low_level import SpcRaw

import oncospectra as onco
from oncospectra.io import nifti, public
from oncospectra.simulate.mri import cohort
from tests.benchmarks.timing import Row, best_of


def beside(work, size, ours, peer_name, peer, repeats=3):
    """``ours`` and ``peer`` each give arrays, whose values must have the same sum."""
    (seconds, found), (peer_seconds, expected) = best_of(ours, repeats), best_of(peer, repeats)
    agree = np.isclose(*(sum(a.sum(dtype=float) for a in arrays) for arrays in (found, expected)), rtol=1e-5)
    return Row(work, size, seconds, peer_name, peer_seconds, agree=agree, note="same total")


def by_wdf(path):
    with wdf.Wdf(str(path)) as file:
        return [np.array(spectrum) for spectrum in file]


def by_spc_io(path):
    with path.open("rb") as stream, redirect_stderr(io.StringIO()):
        file = SpcRaw.from_bytes_io(stream)
    file.subs[0].header.subexp = file.main_header.fexp
    return [np.array(part.yarray) for part in file.subs]


def by_jcamp(path):
    return [jcamp.read(path.read_bytes().splitlines())["y"]]


def vendor_file(path, peer_name, peer):
    size = "measured, {:,} x {:,}".format(*onco.read_spectra(path).intensity.shape)
    return beside(
        f"Read `{path.suffix}`",
        size,
        lambda: [onco.read_spectra(path).intensity],
        peer_name,
        lambda: peer(path),
    )


def workbook(path, count):
    values = np.random.default_rng(0).integers(9999, size=(1000, count))
    pd.DataFrame(values, pd.Index(range(600, 2600, 2), name="Raman shift")).add_prefix("s").to_excel(path)
    ours, peer = (
        lambda: [onco.read_spectra(path).intensity],
        lambda: [pd.read_excel(path, index_col=0).to_numpy()],
    )
    return beside("Read `.xlsx`", f"{count} x 1,000", ours, "pandas.read_excel", peer, 1)


def peak_lists(path, count):
    rng = np.random.default_rng(0)
    with ImzMLWriter(str(path), mode="processed") as writer:
        for pixel in range(count):
            writer.addSpectrum(np.sort(rng.uniform(590, 2000, 500)), rng.random(500), divmod(pixel, 200))

    def peer():
        with ImzMLParser(str(path)) as parser:
            return [parser.getspectrum(row)[1] for row in range(count)]

    size = f"{count:,} pixels of 500 peaks"
    return beside(
        "`read_imzml`",
        size,
        lambda: [onco.read_imzml(path).intensity.data],
        "pyimzML, with no shared axis",
        peer,
        1,
    )


def scans(folder):
    (scan,) = cohort(1, 1, moving=0, seed=3)
    (visit := folder / scan.patient / scan.name).mkdir(parents=True)
    np.savetxt(visit / "offsets.txt", scan.offsets)
    for kind in nifti.REQUIRED:
        scan.image(kind).to_filename(visit / f"{kind}.nii.gz")

    def ours():
        return [read.image(kind).dataobj for read in nifti.read_scans(folder) for kind in nifti.REQUIRED]

    def peer():
        return [nib.load(file).get_fdata(dtype=np.float32) for file in visit.glob("*.gz")]

    return beside("`read_scans`, and every image", "one phantom scan", ours, "nibabel", peer)


def rows():
    if exports := os.environ.get("ONCOSPECTRA_INSTRUMENT_FILES"):
        for suffix, peer in {
            "wdf": ("renishaw-wdf", by_wdf),
            "spc": ("spc-io", by_spc_io),
            "jdx": ("jcamp", by_jcamp),
        }.items():
            yield vendor_file(
                max(Path(exports).glob(f"*.{suffix}"), key=lambda file: file.stat().st_size), *peer
            )
    with tempfile.TemporaryDirectory() as name:
        yield from (workbook(Path(name, f"{count}.xlsx"), count) for count in (48, 480))
        yield from (peak_lists(Path(name, f"{count}.imzML"), count) for count in (3700, 37_000))
        yield scans(Path(name, "scans"))
    for name in public.REGISTRY.index:
        if onco.load_or_explain(name) is not None:
            yield Row("`load`, from the cache", name, best_of(lambda name=name: onco.load(name))[0])
