cdef enum Shape:
    STRAIGHT, POWER, LOGISTIC


cdef struct Warp:  # undoes a monotone curve through which the objective shows a sum of parts
    Shape shape
    double origin, scale  # t = (value - origin) / scale
    double a, b


cdef struct Square:  # t of a string, of two single flips, and of both
    double neither, one, other, both


cdef double unwarp(const Warp* warp, double value) noexcept nogil
cdef bint fit_warp(Warp* warp, const Square* squares, Py_ssize_t count) noexcept nogil
