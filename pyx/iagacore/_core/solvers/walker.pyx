"""A string on a landscape, with the gain of every flip kept up to date."""
from libc.string cimport memcpy, memmove

from iagacore._core.base.bits cimport get_bit
from iagacore._core.base.cpu cimport dispatched
from iagacore._core.solvers.landscape cimport Landscape, Link


cdef dispatched add_row(double* field, const double* row, double way, Py_ssize_t n) noexcept nogil:
    for i in range(n):
        field[i] += way * row[i]


cdef class Walker(LocalSearch):
    def __init__(self, Landscape landscape, start, word seed):
        super().__init__(landscape, seed)
        cdef Py_ssize_t n = self.n_bits
        self.field = <double*>self.alloc(n, sizeof(double))
        self.way = <double*>self.alloc(n, sizeof(double))
        self.indices = <int*>self.alloc(self.parts.n_tables, sizeof(int))
        self.tallies = <Tally*>self.alloc(self.parts.n_conjunctions, sizeof(Tally))
        for c in range(self.parts.n_conjunctions):
            if not landscape.is_folded(c) and not self.parts.is_hard(c):
                self.tallies[c].weight = landscape.sign * self.parts.weights[c]
        self.restart(<word*>self.adopt(start, "uint64", self.n_words))

    def state(self):
        """The current string, its value and the gains, for checks against a full evaluation."""
        gains = [self.gain(i) for i in range(self.n_bits)]
        return [get_bit(self.x, i) for i in range(self.n_bits)], self.value, gains

    cdef void restart(self, const word* row) noexcept nogil:
        """Stand on `row`, with everything computed anew, which also clears rounding drift."""
        cdef int locus, literal
        cdef Tally* tally
        memmove(self.x, row, self.n_words * sizeof(word))
        memcpy(self.field, self.landscape.linear, self.n_bits * sizeof(double))
        self.value, self.n_violated, self.n_trail = self.landscape.base, 0, self.n_words + 1
        for locus in range(<int>self.n_bits):
            self.way[locus] = 1 - 2 * get_bit(row, locus)
            if get_bit(row, locus):
                self.value += self.field[locus]
                self.work += add_pairs(self.landscape, self.field, locus, 1)
        for c in range(self.parts.n_conjunctions):
            if self.landscape.is_folded(c):
                continue
            tally = self.tallies + c
            tally.n_failing = tally.failing = 0
            for i in range(self.parts.starts[c], self.parts.starts[c + 1]):
                literal = self.parts.literals[i]
                if get_bit(row, literal >> 1) != literal & 1:
                    tally.n_failing += 1
                    tally.failing ^= literal >> 1
            if tally.n_failing == 0:
                self.toggle(<int>c, 1)
            self.share_out(<int>c, tally.weight)
        for t in range(self.parts.n_tables):
            self.indices[t] = self.parts.index(t, row)
            self.share_table(<int>t, self.landscape.sign)
        self.work += 2 * (self.n_bits + self.parts.n_conjunctions)
        self.work += 4 * self.landscape.conjunction_starts[self.n_bits]
        self.keep()

    cdef void flip(self, int locus) noexcept nogil:
        cdef double way = self.way[locus]
        if self.landscape.folds_pairs:
            self.value += way * self.field[locus]
            self.work += add_pairs(self.landscape, self.field, locus, way)
        if self.landscape.conjunction_starts[self.n_bits]:
            self.flip_conjunctions(locus)
        if self.parts.n_tables:
            self.flip_tables(locus)
        self.way[locus] = -way
        self.turn_over(locus)

    cdef void flip_conjunctions(self, int locus) noexcept nogil:
        """A locus's own field does not depend on its bit, so only the others' are touched."""
        cdef int other, step, others_failing, bit = 1 - get_bit(self.x, locus)
        cdef const int* starts = self.landscape.conjunction_starts
        cdef Link link
        cdef Tally* tally
        self.work += 6 * (starts[locus + 1] - starts[locus])
        for i in range(starts[locus], starts[locus + 1]):
            link = self.landscape.conjunction_links[i]
            tally = self.tallies + link.part
            step = 1 if link.detail == bit else -1  # towards holding
            others_failing = tally.n_failing - (step > 0)
            if others_failing == 0:
                if not self.landscape.folds_pairs:
                    self.toggle(link.part, step)
                for j in range(self.parts.starts[link.part], self.parts.starts[link.part + 1]):
                    other = self.parts.literals[j] >> 1
                    if other != locus:
                        self.credit(other, -step * tally.weight)
            elif others_failing == 1:
                self.credit(tally.failing ^ (locus if step > 0 else 0), step * tally.weight)
            tally.n_failing -= step
            tally.failing ^= locus

    cdef void flip_tables(self, int locus) noexcept nogil:
        cdef Link link
        cdef const double* cells
        cdef int old, new, bit
        for i in range(self.landscape.table_starts[locus], self.landscape.table_starts[locus + 1]):
            link = self.landscape.table_links[i]
            cells = self.parts.cells + self.parts.offsets[link.part]
            old = self.indices[link.part]
            new = self.indices[link.part] = old ^ link.detail
            bit = 1
            first = self.parts.table_starts[link.part]
            self.work += 4 * (self.parts.table_starts[link.part + 1] - first)
            for j in range(self.parts.table_starts[link.part + 1] - 1, first - 1, -1):
                self.field[self.parts.loci[j]] += self.landscape.sign * (
                    (cells[new | bit] - cells[new & ~bit]) - (cells[old | bit] - cells[old & ~bit])
                )
                bit <<= 1

    cdef void share_out(self, int c, double weight) noexcept nogil:
        """Add that much of a conjunction's weight to the gains of the loci that decide it."""
        if self.tallies[c].n_failing == 1:
            self.credit(self.tallies[c].failing, weight)
        elif self.tallies[c].n_failing == 0:
            for i in range(self.parts.starts[c], self.parts.starts[c + 1]):
                self.credit(self.parts.literals[i] >> 1, -weight)

    cdef void share_table(self, int t, double factor) noexcept nogil:
        cdef const double* cells = self.parts.cells + self.parts.offsets[t]
        cdef int index = self.indices[t], end = self.parts.table_starts[t + 1]
        self.value += factor * cells[index]
        for i in range(self.parts.table_starts[t], end):
            self.credit(
                self.parts.loci[i], factor * (cells[index ^ 1 << (end - 1 - i)] - cells[index])
            )

    cdef void credit(self, int locus, double gain) noexcept nogil:
        self.field[locus] += self.way[locus] * gain
        self.work += 2 + 6 * self.watched
        if self.watched:
            self.on_gain(locus)

    cdef void toggle(self, int c, int held) noexcept nogil:
        """Account for a conjunction that begins (+1) or ceases (-1) to hold."""
        if self.parts.is_hard(c):
            self.n_violated += held
        else:
            self.value += held * self.landscape.sign * self.parts.weights[c]
        if self.watched:
            self.on_toggle(c, held)

    cdef void on_gain(self, int locus) noexcept nogil:
        pass

    cdef void on_toggle(self, int c, int held) noexcept nogil:
        pass


cdef inline Py_ssize_t add_pairs(
    Landscape landscape, double* field, int locus, double way
) noexcept nogil:
    """Returns the work, as `Landscape.work` counts it."""
    cdef const int* partners = landscape.partners
    cdef const double* weights = landscape.pair_weights
    if landscape.dense != NULL:
        add_row(field, landscape.dense + locus * landscape.n_bits, way, landscape.n_bits)
        return 8 + landscape.n_bits // 4
    for i in range(landscape.pair_starts[locus], landscape.pair_starts[locus + 1]):
        field[partners[i]] += way * weights[i]
    return 8 + landscape.pair_starts[locus + 1] - landscape.pair_starts[locus]
