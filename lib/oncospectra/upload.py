"""Take files from the browser, for a notebook that runs on another computer."""

import functools
import io
import tempfile
import zipfile
from pathlib import Path

import ipywidgets as widgets

from .errors import InputError
from .io.files import decoded, naming, parsing, require_size
from .notebook.fallback import FallbackBox

UTF8_NAME = 0x800


class _UploadButton(widgets.FileUpload):
    def _ipython_display_(self) -> None:
        FallbackBox([self]).display_with_fallback("A button that uploads files.")


@functools.cache
def button() -> widgets.FileUpload:
    """The upload button. There is only one, so Run All does not forget its files."""
    return _UploadButton(multiple=True, description="Upload")


def folder() -> Path:
    """The files last uploaded, with any ``.zip`` unpacked, in a temporary folder that goes when Python ends.

    Raises:
        InputError: Nothing is uploaded, or an archive is damaged, too large or not alone.
    """
    if not (files := button().value):
        raise InputError("Nothing is uploaded yet. Press the Upload button, then run this cell again.")
    root = Path(tempfile.mkdtemp(dir=_scratch().name), "upload")
    root.mkdir()
    if len(files) > 1 and any(file["name"].lower().endswith(".zip") for file in files):
        raise InputError("Upload a .zip by itself, with the sample sheet inside it.")
    for file in files:
        if not file["name"].lower().endswith(".zip"):
            (root / Path(file["name"]).name).write_bytes(file["content"])
            continue
        with (
            naming(file["name"]),
            parsing("a zip archive"),
            zipfile.ZipFile(io.BytesIO(file["content"])) as archive,
        ):
            require_size(sum(member.file_size for member in archive.infolist()))
            for member in archive.infolist():  # macOS writes UTF-8 names without saying so
                if not member.flag_bits & UTF8_NAME and member.filename == member.orig_filename:
                    member.filename = str(decoded(member.filename.encode("cp437"), ["utf_8", "cp850"]))
                archive.extract(member, root)  # which keeps every name inside root
    # Zipping a folder wraps its contents in it, and that name must not become a label.
    inside = [path for path in root.iterdir() if not path.name.startswith((".", "__MACOSX"))]
    return inside[0] if len(inside) == 1 and inside[0].is_dir() else root


@functools.cache
def _scratch() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="oncospectra-")
