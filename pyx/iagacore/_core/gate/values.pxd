cpdef double as_number(object value, str source) except? -1
cpdef double as_violation(object value) except -1
cpdef object as_values(object values, Py_ssize_t count, Py_ssize_t n_objectives, str source)
