from typing import Any, TypeAlias

from numpy.typing import NDArray

# Cameras store any numeric type, so shapes and ranges are given in docstrings.
Array: TypeAlias = NDArray[Any]
