"""Least squares on products of bits, to which terms are added one at a time."""
cimport cython

from iagacore._core.base.bits cimport copy_row, pack, words_for
from iagacore._core.base.cpu cimport lowest_bit, popcount, word
from iagacore._core.base.factor cimport InverseFactor, dot
from iagacore._core.base.memory cimport Arena, address

import numpy as np

cdef double INDEPENDENT = 1e-7  # of a column's square; with less left, the others span it


@cython.final
cdef class LeastSquares(Arena):
    cdef Py_ssize_t n_rows, n_bits, n_words, capacity
    cdef const word* bits  # for each locus, its column; then a column of ones
    cdef word* columns  # of the terms
    cdef const double* values
    cdef double* explained  # the values' coordinates in the orthonormal basis
    cdef double* products
    cdef InverseFactor factor
    cdef readonly list terms

    def __init__(self, strings, values, Py_ssize_t capacity):
        self.n_rows, self.n_bits = strings.shape
        self.n_words, self.capacity, self.terms = words_for(self.n_rows), capacity, []
        columns = pack(np.vstack([strings.T, np.ones(self.n_rows, bool)]), self.n_rows, "columns")
        self.bits = <word*>self.adopt(columns, "uint64", (self.n_bits + 1) * self.n_words)
        self.values = <double*>self.adopt(values, float, self.n_rows)
        self.columns = <word*>self.alloc((capacity + 1) * self.n_words, sizeof(word))
        self.explained = <double*>self.alloc(capacity + 1, sizeof(double))
        self.products = <double*>self.alloc(capacity + 1, sizeof(double))
        self.factor = InverseFactor(capacity)

    def add(self, tuple term, double least_gain):
        """Add a product of loci if it lowers the sum of squares by this much. Returns its gain."""
        cdef Py_ssize_t k, w, count, size = self.factor.size, n_words = self.n_words
        cdef word* column = self.columns + size * n_words
        cdef size_t locus
        if size == self.capacity:
            return 0
        copy_row(column, self.bits + self.n_bits * n_words, n_words)
        for locus in term:
            for w in range(n_words):
                column[w] &= self.bits[min(locus, <size_t>self.n_bits) * n_words + w]
        for k in range(size + 1):
            count = 0
            for w in range(n_words):
                count += popcount(column[w] & self.columns[k * n_words + w])
            self.products[k] = count
        cdef double remainder = self.factor.project(self.products, self.products[size])
        if remainder <= INDEPENDENT * self.products[size]:
            return 0
        self.explained[size] = (
            self.total(column, self.values) - dot(self.factor.projected, self.explained, size)
        ) / remainder ** 0.5
        if self.explained[size] * self.explained[size] < least_gain:
            return 0
        self.factor.append(remainder)
        self.terms.append(term)
        return self.explained[size] * self.explained[size]

    cdef double total(self, const word* column, const double* values) noexcept:
        cdef double total = 0
        cdef word rest
        for w in range(self.n_words):
            rest = column[w]
            while rest:
                total += values[64 * w + lowest_bit(rest)]
                rest &= rest - 1
        return total

    def solve(self):
        """The coefficients, the residuals, and what dropping each term would add to the squares."""
        cdef Py_ssize_t k, w, size = self.factor.size
        coefficients, residuals, costs = np.zeros(size), np.empty(self.n_rows), np.zeros(size)
        cdef double* coefficient = <double*>address(coefficients)
        cdef double* residual = <double*>address(residuals)
        cdef double* cost = <double*>address(costs)
        cdef const double* row
        cdef word rest
        copy_row(<word*>residual, <word*>self.values, self.n_rows)
        for _ in range(2):  # the second pass fits the rounding of the first
            for k in range(size):
                self.products[k] = self.total(self.columns + k * self.n_words, residual)
            self.factor.multiply(self.factor.projected, self.products, size)
            self.factor.multiply_back(self.products, self.factor.projected, size)
            for k in range(size):
                coefficient[k] += self.products[k]
                for w in range(self.n_words):
                    rest = self.columns[k * self.n_words + w]
                    while rest:
                        residual[64 * w + lowest_bit(rest)] -= self.products[k]
                        rest &= rest - 1
        for k in range(size):
            row = self.factor.rows + k * self.factor.stride
            for w in range(k + 1):
                cost[w] += row[w] * row[w]
        return coefficients, residuals, coefficients * coefficients / costs
