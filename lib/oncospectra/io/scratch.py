"""Sparse matrices kept in temporary files, so that an image need not fit in memory."""

import mmap
from collections.abc import Iterable
from tempfile import TemporaryFile
from typing import IO, Any

import numpy as np
from scipy import sparse

BATCH_VALUES = 2**21


def batches(rows: np.ndarray, points: int) -> list[np.ndarray]:
    """Cut ``rows`` into runs whose dense spectra take about 8 MB."""
    size = max(1, BATCH_VALUES // max(1, points))
    return [rows[start : start + size] for start in range(0, len(rows), size)]


def stack_on_disk(blocks: Iterable[Any], points: int) -> sparse.csr_array:
    """Stack blocks of rows, each dense or sparse and ``points`` wide, holding one in memory at a time.

    The result is an ordinary ``float32`` CSR array. Its values lie in unnamed files in the system's
    temporary folder, 12 bytes a non-zero value, which vanish with it.
    """
    counts = [np.zeros(1, dtype=np.int64)]
    with TemporaryFile() as values, TemporaryFile() as columns:
        for block in blocks:
            block = sparse.csr_array(block, dtype=np.float32)
            block.sum_duplicates()
            block.eliminate_zeros()
            values.write(block.data.tobytes())
            columns.write(block.indices.astype(np.int64).tobytes())
            counts.append(np.diff(block.indptr))
        starts = np.concatenate(counts).cumsum()
        stored = _mapped(values, np.float32), _mapped(columns, np.int64), starts
    return sparse.csr_array(stored, shape=(len(starts) - 1, points))


def _mapped(file: IO[bytes], dtype: type) -> np.ndarray:
    file.flush()
    return np.frombuffer(mmap.mmap(file.fileno(), 0) if file.tell() else bytearray(), dtype=dtype)
