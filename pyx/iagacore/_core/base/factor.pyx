"""The inverse of a Cholesky factor, grown a row at a time.

It is written out, and not left to BLAS, whose rounding depends on its threads and on the CPU.
"""
cimport cython
from libc.math cimport sqrt
from libc.string cimport memset

from iagacore._core.base.cpu cimport dispatched


cdef dispatched times(
    double* out, const double* rows, Py_ssize_t stride, const double* vector, Py_ssize_t n
) noexcept nogil:
    for i in range(n):
        out[i] = dot(rows + i * stride, vector, i + 1)


cdef dispatched add_rows(
    double* out, const double* rows, Py_ssize_t stride, Py_ssize_t count, const double* weights,
    Py_ssize_t weight_stride, Py_ssize_t length, Py_ssize_t growth,
) noexcept nogil:
    cdef double weight
    for i in range(count):
        weight = weights[i * weight_stride]
        for j in range(length + growth * i):
            out[j] += weight * rows[i * stride + j]


@cython.final
cdef class InverseFactor(Arena):
    """For a symmetric matrix A, the lower triangular W with W A W' = I."""

    def __init__(self, Py_ssize_t capacity):
        self.stride = (capacity // ROW_BLOCK + 1) * ROW_BLOCK
        self.rows = <double*>self.alloc(self.stride * self.stride, sizeof(double))
        self.projected = <double*>self.alloc(self.stride, sizeof(double))

    cdef double project(self, const double* column, double diagonal) noexcept nogil:
        """What the earlier columns leave unexplained of a new one's diagonal entry."""
        self.multiply(self.projected, column, self.size)
        return diagonal - dot(self.projected, self.projected, self.size)

    cdef void append(self, double remainder) noexcept nogil:
        """Add the column last projected. There must be room, and the remainder positive."""
        cdef double* row = self.rows + self.size * self.stride
        cdef double scale = 1 / sqrt(remainder)
        self.multiply_back(row, self.projected, self.size)
        for j in range(self.size):
            row[j] *= -scale
        row[self.size] = scale
        self.size += 1

    cdef void multiply(self, double* out, const double* vector, Py_ssize_t n) noexcept nogil:
        """By the first `n` rows of W."""
        times(out, self.rows, self.stride, vector, n)

    cdef void multiply_back(self, double* out, const double* vector, Py_ssize_t n) noexcept nogil:
        """By their transpose."""
        memset(out, 0, n * sizeof(double))
        add_rows(out, self.rows, self.stride, n, vector, 1, 1, 1)

    cdef void inverse_row(self, double* out, Py_ssize_t i) noexcept nogil:
        """A row of the inverse of A, up to the diagonal."""
        cdef const double* below = self.rows + i * self.stride
        memset(out, 0, (i + 1) * sizeof(double))
        add_rows(out, below, self.stride, self.size - i, below + i, self.stride, i + 1, 0)
