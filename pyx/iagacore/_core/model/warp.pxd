cdef enum Shape:
    STRAIGHT, POWER, LOGISTIC


cdef struct Warp:  # undoes a monotone curve through which the objective shows a sum of parts
    Shape shape
    double origin, scale  # t = (value - origin) / scale
    double a, b


cdef double unwarp(const Warp* warp, double value) noexcept nogil
