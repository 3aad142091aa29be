"""A simulated tissue microarray with the design of Pertzborn et al. 2022. Every mass and size is invented."""

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd
from scipy import sparse, stats

from ..errors import InputError
from ..io.scratch import stack_on_disk
from ..spectra import Spectra
from ..waiting import progress

#: Patients and cores of each class in the paper's table 1.
TABLE_1 = {
    "Sec": (1, 3),
    "SaDu": (1, 4),
    "MuEp": (4, 16),
    "Anos": (2, 8),
    "AdCy": (6, 24),
    "Acin": (5, 20),
    "Control": (6, 6),
}
MATRIX_SPOTS, CORES_A_ROW = 5, 13
COMMON_PEPTIDES, MARKERS_A_CLASS, ARTEFACT_PEAKS, NOISE_PEAKS = 120, 6, 3, 60
MARKER_GAIN, PATIENT_SD, CORE_SD, PIXEL_SD = 1.2, 0.5, 0.2, 0.7  # natural logarithms of intensity
EMPTY_SHARE, DETECTION_LIMIT, DRIFT_PPM = 0.06, 0.15, 3
CHCA, PROTON, SODIUM, POTASSIUM, NEUTRON = 189.0426, 1.0073, 22.9892, 38.9632, 1.0034  # Da


def microarray(
    seed: int = 0,
    cohort: Mapping[str, tuple[int, int]] = TABLE_1,
    diameter: int = 6,
    effect: float = 1.0,
    patient_effect: float = 1.0,
) -> tuple[Spectra, pd.DataFrame]:
    """Simulate raw peak lists for every pixel of round cores, and of five spots of bare matrix.

    Args:
        seed: Seeds everything.
        cohort: The number of patients and of cores in each class.
        diameter: A core's width in pixels. The paper's is 24.
        effect: Scales the class markers. At 0 the tissue classes do not differ.
        patient_effect: Scales the signatures of patients and cores. At 0 there are none.

    Returns:
        The spectra, sparse on 2²⁰ points from m/z 590 to 2000, with ``label``, ``patient``, ``core``, ``x``,
        ``y`` and ``tissue`` (what a microscope would show: "tumour", "healthy", "connective" or "none").
        Then the ground truth, a row a peak: its ``mass``, its ``height`` and its ``origin``, which is the
        class that it marks, or "connective", "common", "Matrix" or "artefact".

    Raises:
        InputError: A class has no patient or fewer cores than patients, or the diameter is under 2.
    """
    if diameter < 2 or not all(1 <= patients <= cores for patients, cores in cohort.values()):
        raise InputError(
            "Give a diameter of 2 or more, and each class a patient and a core for every patient."
        )
    rng = np.random.default_rng(seed)
    peaks, meta = _peaks(rng, list(cohort)), _layout(rng, cohort, diameter)
    axis = np.geomspace(590, 2000, 2**20)
    origin, molecule = peaks["origin"].to_numpy(), peaks.pop("molecule").to_numpy()
    molecules = molecule.max() + 1
    signatures = {name: rng.normal(0, PATIENT_SD, molecules) for name in meta["patient"].unique()}
    interference = rng.lognormal(0, 0.6, meta["y"].max() + 1)  # changes from one scan line to the next

    def cores() -> Iterator[sparse.coo_array]:
        for _, core in progress(meta.groupby("core", sort=False), "Cores"):
            count, tissue = len(core), core[["tissue"]].to_numpy()
            signature = signatures[core["patient"].iloc[0]] + rng.normal(0, CORE_SD, molecules)
            level = (patient_effect * signature + rng.normal(0, PIXEL_SD, (count, molecules)))[:, molecule]
            marked = origin == np.where(tissue == "connective", tissue, core[["label"]].to_numpy())
            digest = (tissue != "none") * rng.lognormal(0, 0.4, (count, 1))
            crystals = np.where(tissue == "none", 1, 0.25) * rng.lognormal(0, 0.4, (count, 1))
            heights = peaks["height"].to_numpy() * np.select(
                [origin == "Matrix", origin == "artefact"],
                [crystals * rng.lognormal(0, 0.15, level.shape), interference[core["y"], None]],
                digest * np.exp(level + effect * MARKER_GAIN * marked),
            )
            ppm = DRIFT_PPM * (2 * core[["y"]].to_numpy() / meta["y"].max() - 1) + rng.normal(
                0, 0.5, level.shape
            )
            masses = peaks["mass"].to_numpy() * (1 + 1e-6 * ppm)
            masses = np.hstack([masses, rng.uniform(590, 2000, (count, NOISE_PEAKS))])
            heights = np.hstack([heights, rng.exponential(0.3, (count, NOISE_PEAKS))])
            rows, columns = np.nonzero(heights > DETECTION_LIMIT)
            where = rows, np.searchsorted(axis, masses[rows, columns])
            yield sparse.coo_array((heights[rows, columns], where), shape=(count, axis.size))

    intensity = stack_on_disk(cores(), axis.size)
    return Spectra(axis, intensity, meta, "Salivary microarray", simulated=True, axis_name="m/z"), peaks


def _peaks(rng: np.random.Generator, classes: list[str]) -> pd.DataFrame:
    origins = ["common"] * COMMON_PEPTIDES + [*classes, "connective"] * MARKERS_A_CLASS
    # Peptides weigh about 1.000495 times a whole number.
    masses = rng.choice(np.arange(700, 1990), len(origins), replace=False) * 1.000495
    masses += rng.normal(0, 0.03, len(origins))
    molecules = list(zip(origins, masses, rng.lognormal(0.5, 0.7, len(origins))))
    # A cluster of matrix molecules, in which metal ions give the charge and replace protons.
    clusters = [
        size * CHCA + na * SODIUM + (metals - na) * POTASSIUM - (metals - 1) * PROTON
        for size in (3, 4, 5)
        for metals in (2, 3)
        for na in range(metals + 1)
    ]
    molecules += [("Matrix", mass, rng.lognormal(2, 0.7)) for mass in clusters]
    rows = [
        (number, origin, mass + heavy * NEUTRON, height * share)
        for number, (origin, mass, height) in enumerate(molecules)
        for heavy, share in enumerate(stats.poisson.pmf([0, 1, 2], mass / 1800))
    ]
    rows += [(0, "artefact", mass, 5) for mass in rng.uniform(600, 1990, ARTEFACT_PEAKS)]
    peaks = pd.DataFrame(rows, columns=["molecule", "origin", "mass", "height"])
    return peaks.sort_values("mass", ignore_index=True)


def _layout(rng: np.random.Generator, cohort: Mapping[str, tuple[int, int]], diameter: int) -> pd.DataFrame:
    y, x = np.mgrid[:diameter, :diameter]
    middle = (diameter - 1) / 2
    y, x = np.nonzero(np.hypot(x - middle, y - middle) <= diameter / 2)
    cores: list[pd.DataFrame] = []
    for label, (patients, count) in {**cohort, "Matrix": (MATRIX_SPOTS, MATRIX_SPOTS)}.items():
        for number in range(count):
            tissue = np.full(
                x.size, {"Control": "healthy", "Matrix": "none"}.get(label, "tumour"), dtype=object
            )
            if (label, number) == ("AdCy", 0):
                tissue[x + 0.4 * (y - middle) > 0.55 * diameter] = "connective"
            tissue[rng.random(x.size) < EMPTY_SHARE] = "none"
            row, column = np.multiply(divmod(len(cores), CORES_A_ROW), diameter + 2)
            names = {
                "label": label,
                "patient": f"{label} {number * patients // count + 1}",
                "core": len(cores) + 1,
            }
            cores.append(pd.DataFrame(names | {"x": x + column, "y": y + row, "tissue": tissue}))
    return pd.concat(cores, ignore_index=True)
