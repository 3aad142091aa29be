import functools
import hashlib
import http.server
import threading
from types import SimpleNamespace

import pandas as pd
import pytest

import oncospectra as onco
from oncospectra.io import public


@pytest.fixture
def failures():
    """The server's next responses: an HTTP status, or ``"truncated"``. After these, it serves the file."""
    return []


@pytest.fixture
def retry_delays(monkeypatch):
    """The seconds that pooch would have slept before each retry."""
    delays = []
    monkeypatch.setattr("pooch.core.time", SimpleNamespace(sleep=delays.append))
    return delays


@pytest.fixture
def served(tmp_path, monkeypatch, failures, retry_delays):
    """The registry's one set is a file on a loopback server. Yields that file."""
    file = tmp_path / "set.bin"
    file.write_bytes(b"spectra")

    class UnreliableHandler(http.server.SimpleHTTPRequestHandler):
        def do_GET(self):
            match failures.pop(0) if failures else None:
                case None:
                    super().do_GET()
                case "truncated":
                    with self.send_head() as content:
                        self.wfile.write(content.read(3))
                case status:
                    self.send_error(status)

    handler = functools.partial(UnreliableHandler, directory=tmp_path)
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        row = {
            "url": f"http://127.0.0.1:{server.server_port}/set.bin",
            "sha256": hashlib.sha256(b"spectra").hexdigest(),
        }
        monkeypatch.setattr(public, "REGISTRY", pd.DataFrame(row, index=["set"]))
        monkeypatch.setenv("ONCOSPECTRA_DATA", str(tmp_path / "cache"))
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        monkeypatch.delenv("ONCOSPECTRA_OFFLINE")
        yield file
        server.shutdown()


def test_a_set_downloads_once(served):
    assert public.fetch("set").read_bytes() == b"spectra"
    served.unlink()
    assert public.fetch("set").read_bytes() == b"spectra"


@pytest.mark.parametrize("failure", [429, 503, "truncated"])
def test_download_retries_with_increasing_delays(served, failures, retry_delays, failure):
    failures.extend([failure, failure])
    assert public.fetch("set").read_bytes() == b"spectra"
    assert retry_delays == [1, 2]


@pytest.mark.parametrize(("status", "reason"), [(404, "Not Found"), (503, "Service Unavailable")])
def test_download_error_gives_the_http_status(served, failures, status, reason):
    failures.extend([status] * 4)
    with pytest.raises(public.Unavailable, match=rf"set\.bin in 3 attempts \(HTTP {status} {reason}\)"):
        public.fetch("set")
    assert len(failures) == 1
    assert not list(served.parent.glob("cache/set/*"))


def test_download_error_without_a_response_names_the_exception(served, failures):
    failures.extend(["truncated"] * 3)
    with pytest.raises(public.Unavailable, match=r"in 3 attempts \(ChunkedEncodingError\)"):
        public.fetch("set")


def test_a_download_is_as_readable_as_any_new_file(served):
    assert public.fetch("set").stat().st_mode == served.stat().st_mode


def test_a_cache_that_cannot_be_written_says_why(served, monkeypatch):
    def refuse(*_, **__):
        raise PermissionError(13, "Permission denied")

    monkeypatch.setattr("os.makedirs", refuse)
    with pytest.raises(public.Unavailable, match=r"could not be saved.*\(Permission denied\)"):
        public.fetch("set")


def test_a_corrupt_download_is_an_error_and_is_not_kept(served):
    served.write_bytes(b"spec")
    with pytest.raises(onco.InputError, match="set.bin is corrupt: its checksum"):
        onco.load_or_explain("set")
    assert not list(served.parent.glob("cache/set/*"))


def test_a_corrupt_cached_file_is_an_error_and_is_not_overwritten(served):
    (cached := public.fetch("set")).write_bytes(b"edited")
    with pytest.raises(onco.InputError, match="set.bin is corrupt"):
        onco.load_or_explain("set")
    assert cached.read_bytes() == b"edited"


def test_no_connection_is_a_sentence(served, monkeypatch, capsys):
    served.unlink()
    assert onco.load_or_explain("set") is None
    assert "could not be downloaded" in capsys.readouterr().out
    monkeypatch.setenv("ONCOSPECTRA_OFFLINE", "1")
    assert onco.load_or_explain("set") is None
    assert "ONCOSPECTRA_OFFLINE=1" in capsys.readouterr().out


def test_an_unknown_name_lists_the_sets():
    assert list(public.READERS) == list(public.REGISTRY.index)
    with pytest.raises(onco.InputError, match="mouse_colon, gbm_lymphoma"):
        onco.load("mouse")


@pytest.mark.parametrize(
    ("name", "shape", "patients", "counts"),
    [
        ("mouse_colon", (753, 696), 144, {"normal": 397, "hyperplasia": 97, "adenoma": 196, "carcinoma": 63}),
        ("gbm_lymphoma", (75, 1613), 13, {"glioblastoma": 54, "lymphoma": 21}),
        ("liver_cells", (100, 364), 22, {"non-tumour": 50, "tumour": 50}),
        ("blood_and_tumour_cells", (29, 600), 3, {"MCF-7": 13, "leukocyte": 12, "erythrocyte": 4}),
        ("bladder_maldi", (3152, 593), 41, {"tumour": 1621, "stroma": 1531}),
    ],
)
def test_labelled_sets(measured, name, shape, patients, counts):
    spectra = measured(name)
    assert (spectra.intensity.shape, len(set(spectra.patients))) == (shape, patients)
    assert spectra.meta["label"].value_counts().to_dict() == counts


def test_record_numbers_are_replaced(measured):
    assert set(measured("gbm_lymphoma").patients) == {f"P{number:02}" for number in range(1, 14)}
