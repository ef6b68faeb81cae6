from iagacore._core.base.memory cimport Arena

cdef enum:
    ROW_BLOCK = 4  # the rows are padded with zeros to a multiple of this


cdef class InverseFactor(Arena):
    cdef Py_ssize_t size, stride
    cdef double* rows  # lower triangular
    cdef double* projected  # the last column given to `project`, times the factor

    cdef double project(self, const double* column, double diagonal) noexcept nogil
    cdef void append(self, double remainder) noexcept nogil
    cdef void multiply(self, double* out, const double* vector, Py_ssize_t n) noexcept nogil
    cdef void multiply_back(self, double* out, const double* vector, Py_ssize_t n) noexcept nogil
    cdef void inverse_row(self, double* out, Py_ssize_t i) noexcept nogil


cdef inline double dot(const double* a, const double* b, Py_ssize_t n) noexcept nogil:
    """Sixteen running sums, which vector units of any width add in the same order."""
    cdef double[16] sums
    cdef double total = 0
    cdef Py_ssize_t i, k
    for k in range(16):
        sums[k] = 0
    for i in range(n >> 4):
        for k in range(16):
            sums[k] += a[16 * i + k] * b[16 * i + k]
    for i in range(n & ~15, n):
        total += a[i] * b[i]
    for k in range(8):
        sums[k] += sums[k + 8]
    for k in range(4):
        sums[k] += sums[k + 4]
    return total + ((sums[0] + sums[2]) + (sums[1] + sums[3]))
