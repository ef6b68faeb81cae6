from iagacore._core.gate.gate cimport Gate


cdef list match(Gate gate, Py_ssize_t n_offered, candidates)
