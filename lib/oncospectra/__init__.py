"""The thin library under the oncospectra notebooks. Each name is imported on first use."""

lazy from . import audit, maldi, mri, plots, preprocess
lazy from .errors import InputError, needs_extra
lazy from .exercises import check, source
lazy from .io.imzml import read_imzml
lazy from .io.public import load, load_or_explain
lazy from .io.reader import read_spectra
lazy from .models.bands import BandFilter
lazy from .models.pls import PLSDA
lazy from .models.som import SOMClassifier
lazy from .models.spa import SPASelector
lazy from .notebook.controls import Choice, Slider
lazy from .notebook.panel import Panel
lazy from .preprocess import MorletBaseline, PolynomialBaseline
lazy from .scores import Evaluation, compare
lazy from .simulate.raman import Cohort
lazy from .spectra import Spectra
lazy from .validation import evaluate, permutation_test
lazy from .waiting import progress, working

__all__ = [
    "BandFilter",
    "Choice",
    "Cohort",
    "Evaluation",
    "InputError",
    "MorletBaseline",
    "PLSDA",
    "Panel",
    "PolynomialBaseline",
    "SOMClassifier",
    "SPASelector",
    "Slider",
    "Spectra",
    "audit",
    "check",
    "compare",
    "evaluate",
    "load",
    "load_or_explain",
    "maldi",
    "mri",
    "needs_extra",
    "permutation_test",
    "plots",
    "preprocess",
    "progress",
    "read_imzml",
    "read_spectra",
    "source",
    "working",
]
