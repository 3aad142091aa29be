"""SPA and the PCA-LDA curve, beside scikit-learn loops."""

import numpy as np
from sklearn.cross_decomposition import PLSRegression
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.model_selection import cross_val_predict
from sklearn.pipeline import make_pipeline

import oncospectra as onco
from oncospectra.io.public import Unavailable
from oncospectra.models.pca_lda import pca_lda_curve
from oncospectra.models.spa import draw_folds, sub_model_errors
from oncospectra.preprocess import normalise_area
from oncospectra.simulate.nasopharynx import nasopharynx
from oncospectra.validation import make_splits
from tests.benchmarks.timing import Row, best_of

SAMPLED = 100  # the loops are timed on this many sub-models, and scaled up


def errors_by_loop(drawn, labels, folds, shuffles, most):
    """SPA's sub-models, one ``PLSRegression`` at a time. Arguments and result are ``sub_model_errors``'s."""
    classes = np.unique(labels)
    targets = [np.where(labels == c, 1.0, -1.0) for c in (classes[1:] if len(classes) == 2 else classes)]

    def wrong(X, train, count, new, truth):
        fitted = np.array([PLSRegression(count).fit(X[train], y[train]).predict(new) for y in targets])
        return classes[fitted.argmax(axis=0) if len(targets) > 1 else (fitted[0] > 0).astype(int)] != truth

    errors = []
    for X, fold, shuffle in zip(drawn, folds, shuffles):
        test, inner = fold < 0, [fold == number for number in np.unique(fold[fold >= 0])]
        mistakes = [
            sum(wrong(X, ~test & ~rows, count, X[rows], labels[rows]).sum() for rows in inner)
            for count in range(1, most + 1)
        ]
        copies = np.tile(X[test], (X.shape[1] + 1, 1, 1))
        for column in range(X.shape[1]):
            copies[column + 1, :, column] = X[test][np.argsort(shuffle[test]), column]
        missed = wrong(
            X, ~test, np.argmin(mistakes) + 1, np.vstack(copies), np.tile(labels[test], len(copies))
        )
        errors.append(missed.reshape(len(copies), -1).mean(axis=1))
    return np.array(errors)[:, 0], np.array(errors)[:, 1:]


def single_fits(drawn, labels, folds, shuffles):
    """The least that a loop could do: one fit a sub-model, with no inner validation, and one prediction."""
    y = np.where(labels == labels[0], 1.0, -1.0)
    for X, fold, shuffle in zip(drawn, folds, shuffles):
        test = fold < 0
        copies = np.tile(X[test], (X.shape[1] + 1, 1, 1))
        for column in range(X.shape[1]):
            copies[column + 1, :, column] = X[test][np.argsort(shuffle[test]), column]
        PLSRegression(2).fit(X[~test], y[~test]).predict(np.vstack(copies))


def spa_rows(spectra, size):
    X, y, rng = spectra.intensity[:, :500], spectra.labels, np.random.default_rng(0)
    seconds, _ = best_of(lambda: onco.SPASelector(draws=20).fit(X, y, spectra.patients))
    drawn = np.array([X[:, rng.choice(500, 10, replace=False)] for _ in range(SAMPLED)])
    folds = draw_folds(rng, SAMPLED, y, spectra.patients)
    arguments = drawn, y, folds, rng.random(folds.shape)
    peer, expected = best_of(lambda: errors_by_loop(*arguments, 2), 1)
    agree = all(map(np.allclose, sub_model_errors(*arguments, 2), expected, strict=True))
    work, scale = "SPA, 1,000 sub-models", 1000 / SAMPLED
    note = f"same errors on the {SAMPLED} sub-models that the loop was timed on"
    yield Row(work, size, seconds, "PLSRegression loop", scale * peer, 30, agree=agree, note=note)
    peer, _ = best_of(lambda: single_fits(*arguments))
    note = "the loop does less: it skips the choice of latent variables"
    yield Row(work, size, seconds, "one PLSRegression each", scale * peer, note=note)


def curve_row(spectra, size, cv):
    X, y = spectra.intensity, spectra.labels
    folds = make_splits(cv, y, spectra.patients)
    seconds, ours = best_of(lambda: pca_lda_curve(X, y, folds, 20))
    models = [make_pipeline(PCA(k, svd_solver="full"), LinearDiscriminantAnalysis()) for k in range(1, 21)]
    peer, expected = best_of(lambda: [cross_val_predict(model, X, y, cv=folds) for model in models], 1)
    work = f"PCA-LDA for 1 to 20 PCs, {f'{cv} folds' if cv else 'leave one out'}"
    agree, goal = np.array_equal(ours, expected), None if cv else 50
    return Row(
        work, size, seconds, "cross_val_predict a count", peer, goal, agree=agree, note="same predictions"
    )


def cohorts():
    for patients, cv in [(48, None), (480, 5)]:
        raw = nasopharynx(seed=7, patients=patients).spectra
        flat = onco.PolynomialBaseline(raw.axis).transform(raw.intensity)
        yield raw.replace(intensity=normalise_area(flat, raw.axis)), cv
    try:
        mice = onco.load("mouse_colon")
    except Unavailable:
        return
    yield mice.assign(label=np.where(mice.labels == "normal", "normal", "other")), 5


def rows():
    for spectra, cv in cohorts():
        size = f"{spectra.source}, {len(spectra)} x "
        yield from spa_rows(spectra, f"{size}500")
        yield curve_row(spectra, f"{size}{spectra.axis.size}", cv)
