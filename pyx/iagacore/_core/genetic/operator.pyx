"""The base of genetic operators, and the bridge to those written in Python."""
cimport cython

from iagacore._core.base.bits cimport copy_row, pack, unpacked, words_for
from iagacore._core.base.memory cimport address

import numpy as np


cdef class OperatorKernel(Arena):
    """On its own, it copies its parent."""

    def __init__(self, Py_ssize_t n_bits, Py_ssize_t n_parents=1, Py_ssize_t n_children=1):
        self.n_bits, self.n_words = n_bits, words_for(n_bits)
        self.n_parents, self.n_children = n_parents, n_children

    cdef int apply(self, const word** parents, word* children, Rng* rng) except -1 nogil:
        copy_row(children, parents[0], self.n_words)
        return 0

    cdef int observe(self, const word** parents, const word* children, Event event) except -1 nogil:
        return 0

    cdef void settle(self) noexcept nogil:
        pass


@cython.final
cdef class PythonOperator(OperatorKernel):
    cdef readonly object operator
    cdef object generator, events

    def __init__(self, Py_ssize_t n_bits, operator, generator, events):
        """`events` names each event for `operator.learn`; with None it is never called."""
        super().__init__(n_bits, operator.n_parents)
        self.operator, self.generator, self.events = operator, generator, events

    cdef object matrix(self, const word** parents):
        return np.concatenate([unpacked(parents[i], 1, self.n_bits) for i in range(self.n_parents)])

    cdef int apply(self, const word** parents, word* children, Rng* rng) except -1 nogil:
        with gil:
            self.call(parents, children)
        return 0

    cdef int call(self, const word** parents, word* child) except -1:
        name = f"the child from {type(self.operator).__name__}.apply"
        packed = pack(self.operator.apply(self.matrix(parents), self.generator), self.n_bits, name)
        if len(packed) != 1:
            raise ValueError(f"{name} must be one string, not {len(packed)}")
        copy_row(child, <word*>address(packed), self.n_words)
        return 0

    cdef int observe(self, const word** parents, const word* children, Event event) except -1 nogil:
        if self.events is not None:
            with gil:
                self.operator.learn(
                    self.matrix(parents), unpacked(children, 1, self.n_bits)[0], self.events[event]
                )
        return 0
