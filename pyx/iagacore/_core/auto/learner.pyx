"""Model search: learn the objective as an exact sparse polynomial, then optimize that for free.

A trusted model is evidence, not proof. Its optimum is evaluated like any other string.
"""
cimport cython
from libc.math cimport pow

from iagacore._core.auto.hunches cimport N_KINDS, Hunches
from iagacore._core.auto.inquiry cimport Hypothesis, Inquiry
from iagacore._core.auto.odds cimport Odds, tally, worth_trying
from iagacore._core.auto.polynomial cimport MOST_ORDER, Mask, Polynomial
from iagacore._core.auto.search cimport Board, Search
from iagacore._core.auto.warp cimport unwarp
from iagacore._core.base.bits cimport last_word_mask, random_row, unpacked
from iagacore._core.base.cpu cimport word
from iagacore._core.base.memory cimport Arena
from iagacore._core.base.method cimport Batch

from iagacore._core.auto.survey import survey

cdef enum:
    N_MASKS = 8
    N_PASSES = 20  # random tests in a row without a residual make a model trusted
    WORK_PER_EVALUATION = 4000  # that solving may go on with, once its first effort is spent

cdef double[MOST_ORDER + 1] PROMISE_BY_ORDER
PROMISE_BY_ORDER = [40, 40, 40, 40, 40, 40, 6, 1, 0.25, 0.1]


@cython.final
cdef class Learner(Search):
    cdef Hypothesis hypothesis
    cdef object make_solver, solver, snapshot
    cdef bint surveyed, solving
    cdef list masks  # every locus is tested on the same ones, so that tests share evaluations
    cdef Odds[N_MASKS] mask_odds
    cdef Odds[N_KINDS] hunch_odds
    cdef char* admitted
    cdef Py_ssize_t n_started, n_passes
    cdef Py_ssize_t solved_terms  # of the model that the solver has
    cdef long long solved_at, checked_record
    cdef double allowance

    def __init__(self, Board board, make_solver):
        """`make_solver` takes what `learned` returns."""
        super().__init__(board)
        self.make_solver, self.masks, self.solved_terms = make_solver, [], -1
        self.admitted = <char*>self.alloc(self.n_bits + 1, 1)

    cdef double promise(self) noexcept:
        if self.hypothesis is None:
            return PROMISE_BY_ORDER[0] * self.board.opened * self.relief()
        if self.hypothesis.refuted:
            return 0
        if self.is_solved():
            if self.checked_record != self.board.n_records:
                return PROMISE_BY_ORDER[0]
            return 0.01 + 4 * pow(<double>self.solved_at / self.board.nfev, 4)
        cdef double cost = self.nfev / (50.0 * (self.n_started + 2))  # of a locus, so far
        return PROMISE_BY_ORDER[self.hypothesis.polynomial.order] * self.relief() / (
            1 + cost * cost * cost + 20 * self.hypothesis.dense
        )

    cdef bint is_struggling(self) noexcept:
        return self.surveyed and (self.hypothesis.refuted or self.hypothesis.polynomial.order > 5)

    cdef double relief(self) noexcept:
        """Where most flips change nothing, terms hide from tests."""
        return 1 if self.board.neutrality < 0.6 else 0.02

    cdef bint is_solved(self) noexcept:
        return self.solved_terms == self.hypothesis.polynomial.n_terms and not self.solving

    cdef bint wants_strand(self) noexcept:
        if self.n_strands == 0:
            return True
        if not self.surveyed or self.solving:
            return False
        return self.n_started < self.n_bits or self.hypothesis.frontier == self.n_bits

    def learned(self):
        """The reference, the polynomial's arrays and the warp; None unless the model is trusted."""
        cdef Hypothesis hypothesis = self.hypothesis
        if hypothesis is None or hypothesis.refuted or self.n_passes < N_PASSES:
            return None
        if self.solved_terms != hypothesis.polynomial.n_terms:
            return None
        return self.snapshot if self.explains_best() else None

    cdef bint explains_best(self) except -1:
        cdef Batch flipped = Batch(self.n_bits, 1)
        for w in range(self.n_words):
            flipped.rows[w] = self.board.best[w] ^ self.hypothesis.reference[w]
        return self.hypothesis.is_zero(
            unwarp(&self.hypothesis.warp, self.board.best_score.value)
            - self.hypothesis.polynomial.value(flipped.rows)
        )

    def strand(self, Batch probe):
        if not self.surveyed:
            self.hypothesis = Hypothesis(self.board)
            yield from survey(self.hypothesis, probe)
            self.surveyed = True
        cdef Hypothesis hypothesis = self.hypothesis
        cdef Inquiry inquiry = Inquiry(hypothesis, probe)
        cdef Hunches hunches = Hunches(hypothesis.polynomial)
        hunches.odds = self.hunch_odds
        while self.n_started < self.n_bits and not hypothesis.refuted:
            self.n_started += 1
            yield from self.admit(self.n_started - 1, inquiry, hunches)
        if self.n_strands == 1:
            hypothesis.frontier = self.n_bits  # also if Ctrl-C has ended a strand
            self.solving = False
        cdef Mask mask = Mask(hypothesis.polynomial)
        while hypothesis.frontier == self.n_bits and not (hypothesis.refuted or self.solving):
            if self.n_passes >= N_PASSES:
                yield from self.solve(inquiry, mask)
            if self.checked_record != self.board.n_records:
                self.checked_record = self.board.n_records
                yield from self.check(inquiry, self.mask_to(mask, self.board.best))
            random_row(mask.bits, self.n_bits, self.rng)
            mask.reset()
            yield from self.check(inquiry, mask)

    def admit(self, int locus, Inquiry inquiry, Hunches hunches):
        """Find the terms whose highest locus this is."""
        cdef Polynomial polynomial = inquiry.polynomial
        cdef int kind, k = 0
        inquiry.fixed.size, inquiry.fixed.loci[0] = 1, locus
        yield from inquiry.measure()
        hunches.begin(locus)
        while locus and k < N_MASKS and not self.hypothesis.refuted:
            kind = hunches.next(&inquiry.fixed)
            if kind >= 0:
                yield from inquiry.measure()
                tally(hunches.odds + kind, polynomial.find(&inquiry.fixed, ~0u) > 0)
                continue
            inquiry.fixed.size, inquiry.fixed.loci[0], inquiry.owned = 1, locus, True
            before = polynomial.by_last.heads[locus]
            yield from inquiry.explain(self.mask(k), locus)
            if polynomial.by_last.heads[locus] != before:
                tally(self.mask_odds + k, True)
            else:  # coefficients can cancel on one mask; try more while that happens often
                tally(self.mask_odds + k, False)
                k += 1
                if k < N_MASKS and not worth_trying(self.mask_odds + k, 3 * hunches.payoff):
                    break
        self.admitted[locus] = True
        while self.admitted[self.hypothesis.frontier]:
            self.hypothesis.frontier += 1

    def check(self, Inquiry inquiry, Mask mask):
        cdef Py_ssize_t n_terms = -1
        inquiry.fixed.size, inquiry.owned = 0, False
        inquiry.pose(mask, self.n_bits)
        yield
        if inquiry.has_residual(mask, self.n_bits):
            self.n_passes = 0
            while n_terms != inquiry.polynomial.n_terms and not self.hypothesis.refuted:
                n_terms, inquiry.fixed.size = inquiry.polynomial.n_terms, 0
                yield from inquiry.explain(mask, self.n_bits)
        elif inquiry.blind:
            self.hypothesis.n_fruitless += 1
            self.hypothesis.refuted |= self.hypothesis.n_fruitless > 2 * N_PASSES + self.n_passes
        else:
            self.n_passes += 1

    def solve(self, Inquiry inquiry, Mask mask):
        """Optimize the model for as long as that is due, and check each record that this finds."""
        cdef Polynomial polynomial = inquiry.polynomial
        cdef Arena scratch
        if self.solved_terms != polynomial.n_terms:
            self.snapshot = (
                unpacked(self.hypothesis.reference, 1, self.n_bits)[0], *polynomial.layout(),
                self.hypothesis.warp,
            )
            self.solver = self.make_solver(self.snapshot)
            self.solved_terms, self.solved_at = polynomial.n_terms, self.board.nfev
            self.allowance = min(3e8, 2e4 * (polynomial.loci.size + self.n_bits))
        self.solving = True
        try:
            budget = self.allowance + WORK_PER_EVALUATION * (self.board.nfev - self.solved_at)
            while self.solved_terms == polynomial.n_terms and self.n_passes >= N_PASSES:
                record = self.solver.improve(budget)
                if record is None:
                    break
                scratch = Arena()
                self.mask_to(mask, <word*>scratch.adopt(record, "uint64", self.n_words))
                yield from self.check(inquiry, mask)
        finally:
            self.solving = False

    cdef Mask mask(self, Py_ssize_t k):
        """All loci, then random halves."""
        cdef Mask mask
        if k == len(self.masks):
            mask = Mask(self.hypothesis.polynomial)
            random_row(mask.bits, self.n_bits, self.rng)
            for w in range(0 if k else self.n_words):
                mask.bits[w] = ~(<word>0)
            mask.bits[self.n_words - 1] &= last_word_mask(self.n_bits)
            self.masks.append(mask)
        return self.masks[k]

    cdef Mask mask_to(self, Mask mask, const word* row):
        for w in range(self.n_words):
            mask.bits[w] = row[w] ^ self.hypothesis.reference[w]
        mask.reset()
        return mask
