"""Checks on what the user's functions return."""
from cpython.float cimport PyFloat_AsDouble
from libc.math cimport INFINITY, isnan

import reprlib
from numbers import Real

import numpy as np

cdef object asarray = np.asarray, contiguous = np.ascontiguousarray
cdef object ndarray = np.ndarray, FLOAT = np.dtype(float), NUMPY_BOOL = np.bool_
cdef object trusted_type = float  # the last scalar type seen: checking Real costs 200 ns


cpdef double as_number(object value, str source) except? -1:
    global trusted_type
    if type(value) is not trusted_type and type(value) is not float:
        if isinstance(value, (Real, np.bool_)):
            trusted_type = type(value)
        elif not is_scalar(value):
            raise TypeError(
                f"{source} must give one real number for a string, "
                f"not {type(value).__name__} {reprlib.repr(value)}"
            )
    try:
        return PyFloat_AsDouble(value)
    except OverflowError:
        raise ValueError(f"{source} gave a number too large for a float") from None


cpdef double as_violation(object value) except -1:
    if type(value) is bool or type(value) is NUMPY_BOOL:  # True might mean either
        raise TypeError(
            f"the constraint gave {value}, but must give the size of the violation: "
            "write x.sum() - 3 for x.sum() <= 3"
        )
    cdef double violation = as_number(value, "the constraint")
    return INFINITY if isnan(violation) else max(violation, 0)


cdef bint is_scalar(object value) except -1:
    """Decimals, and arrays or tensors without axes."""
    kind = getattr(getattr(value, "dtype", None), "kind", "f")
    return hasattr(value, "__float__") and getattr(value, "ndim", 0) == 0 and kind in "biuf"


cpdef object as_numbers(object values, Py_ssize_t count, str source):
    """A contiguous float array of one value for each of `count` strings."""
    if type(values) is ndarray and values.dtype is FLOAT and values.shape == (count,):
        return contiguous(values)
    if isinstance(values, (list, tuple)):
        array = asarray([as_number(value, source) for value in values], FLOAT)
    else:
        array = asarray(values)
    if array.shape != (count,):
        got = f"shape {array.shape}" if array.ndim else reprlib.repr(values)
        raise ValueError(f"{source} must give {count} values, one for each row, not {got}")
    if array.dtype is not FLOAT and array.dtype.kind not in "biuf":
        return as_numbers(list(array), count, source)
    return contiguous(array, FLOAT)
