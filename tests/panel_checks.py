"""Checks of a panel, which run in the process or notebook kernel that holds it."""

import itertools

import numpy as np
from matplotlib.collections import Collection, PathCollection

import oncospectra as onco
from oncospectra.notebook.namespace import CachedFunction

PIXEL_TOLERANCE = 0.5
RANDOM_MOVE_COUNT = 8


def find_panels(namespace):
    return {
        name: value for name, value in namespace.items() if isinstance(value, onco.Panel) and name[0] != "_"
    }


def find_cached_stages(panel):
    return [value for value in panel.draw.__globals__.values() if isinstance(value, CachedFunction)]


def drive_panels(namespace):
    assert find_panels(namespace), "the notebook has no panel"
    for name, panel in find_panels(namespace).items():
        drive_panel(name, panel)


def drive_panel(name, panel):
    """Move every control to both extremes, alone and together, then at random, and check each image."""
    assert not panel.message, f"{name} starts with: {panel.message}"
    caches = [panel.picture, *find_cached_stages(panel)]
    assert all(cache.cache_info().maxsize for cache in caches), "a cache is unbounded"
    initial_image = bytes(panel.image.value)
    initial_artist_count = count_artists(panel)
    for parameter, control in panel.controls.items():
        indices = range(len(control.options))
        images = {
            render_first_valid_option(name, panel, control, order) for order in (indices, indices[::-1])
        }
        assert images != {initial_image} or len(indices) == 1, f"{name}: {parameter} never draws a new image"
        panel.reset()
    for extreme in (0, -1):
        for control in panel.controls.values():
            select_option(name, panel, control, extreme % len(control.options))
    panel.reset()
    rng = np.random.default_rng(0)
    for control in itertools.islice(itertools.cycle(panel.controls.values()), RANDOM_MOVE_COUNT):
        select_option(name, panel, control, int(rng.integers(len(control.options))))
    panel.picture.cache_clear()
    panel.reset()
    assert not panel.message
    assert count_artists(panel) == initial_artist_count, f"{name} accumulates artists"
    assert bytes(panel.image.value) == initial_image, f"{name} does not reproduce its first image"


def render_first_valid_option(name, panel, control, indices):
    """Return the image for the first of ``indices`` that does not give an error message."""
    for index in indices:
        select_option(name, panel, control, index)
        if not panel.message:
            return bytes(panel.image.value)
    raise AssertionError(f"{name}: every option of {control.description} gives: {panel.message}")


def select_option(name, panel, control, index):
    panel.picture.cache_clear()  # a cached image would leave the previous artists in the figure
    if control.index == index:
        panel.update()
    control.index = index
    if not panel.message:
        values = {parameter: widget.value for parameter, widget in panel.controls.items()}
        clipped = find_clipped_artists(panel._renderer.figure)
        assert not clipped, f"{name} clips {clipped} at {values}"


def count_artists(panel):
    return sum(len(ax.get_children()) for ax in panel._renderer.axes)


def find_clipped_artists(figure):
    """Describe each artist that has a vertex outside its axes. This uses pixels, not matplotlib's data limits."""
    clipped = []
    for axes_index, ax in enumerate(figure.axes):
        lower, upper = ax.bbox.padded(PIXEL_TOLERANCE).get_points()
        for artist in [*ax.lines, *ax.collections, *ax.patches, *ax.images]:
            vertices = get_display_vertices(artist)
            outside_count = np.any((vertices < lower) | (vertices > upper), axis=1).sum()
            if outside_count:
                clipped.append(
                    f"{outside_count} of {len(vertices)} vertices of {artist} in axes {axes_index}"
                )
    return clipped


def get_display_vertices(artist):
    if isinstance(artist, PathCollection):
        return artist.get_offset_transform().transform(artist.get_offsets())
    if isinstance(artist, Collection):
        vertices = np.vstack([np.empty((0, 2)), *(path.vertices for path in artist.get_paths())])
        return artist.get_transform().transform(vertices)
    if hasattr(artist, "get_path"):
        return artist.get_transform().transform(artist.get_path().vertices)
    return artist.get_window_extent().get_points()
