import tempfile
from collections.abc import Iterable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

# Cameras store any numeric type, so shapes and ranges are given in docstrings.
Array: TypeAlias = NDArray[Any]


def stack_on_disk(batches: Iterable[Array]) -> Array:
    """Like `np.concatenate`, into a temporary memory map: a data set may not fit in memory."""
    with tempfile.TemporaryFile() as file:
        for batch in batches:
            file.write(batch.tobytes())
        file.flush()
        return np.memmap(file, batch.dtype, "r").reshape(-1, *batch.shape[1:])
