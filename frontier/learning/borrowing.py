"""Arrays whose references Numba does not count.

A kernel adds one to the count of each array that it is given, atomically, and takes it off again.
Over a round's calls that would cost as much as the arithmetic.
"""

import numba
import numpy as np


@numba.njit(locals={"address": numba.types.voidptr}, forceinline=True)
def borrowed(array: np.ndarray) -> np.ndarray:
    """For a kernel that Python has given this contiguous array, and only until it returns."""
    address = array.ctypes.data
    return numba.carray(address, array.shape, array.dtype)  # type: ignore[call-overload]
