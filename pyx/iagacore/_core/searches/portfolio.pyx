"""Auto's kernel: it draws each string from one of its searches, in proportion to their shares."""
cimport cython
from cpython.ref cimport PyObject

from iagacore._core.base.batch cimport Batch
from iagacore._core.base.bits cimport copy_row, same_row
from iagacore._core.base.cpu cimport word
from iagacore._core.base.proposer cimport AGAIN, Proposer
from iagacore._core.base.score cimport Score, better, clearly_better
from iagacore._core.searches.search cimport Search, SharedState

cdef object FINISHED = object()


@cython.final
cdef class Strand:
    cdef Search search
    cdef Py_ssize_t account
    cdef Batch probe
    cdef object steps
    cdef bint waits  # for values, and so is not among the ready ones


cdef struct Account:  # of one search
    double share, credit
    bint blocked  # until a value comes


@cython.final
cdef class Portfolio(Proposer):
    """The last search must be impatient and have a share, so that there is always a string."""

    cdef SharedState shared
    cdef list searches
    cdef list strands  # by the owner mark of their probes; None once finished
    cdef list vacant  # places among those
    cdef list ready  # for each search, its strands that have or can make strings
    cdef Account* accounts
    cdef Py_ssize_t n_accounts
    cdef Py_ssize_t least_width, most_open  # the latter in this round
    cdef object weigh
    cdef double free_cost, spent
    cdef public double round_cost

    def __init__(self, SharedState shared not None, list searches, weigh, double free_cost):
        """`weigh` gives the shares. A proposal that needs no evaluation costs `free_cost`."""
        super().__init__(shared.n_bits)
        self.shared, self.weigh, self.free_cost = shared, weigh, free_cost
        self.searches, self.n_accounts = [<Search?>search for search in searches], len(searches)
        self.strands, self.vacant, self.ready = [], [], [[] for _ in searches]
        self.accounts = <Account*>self.alloc(self.n_accounts, sizeof(Account))
        self.least_width, self.needs_gil, shared.stale = shared.width, True, True

    cdef Py_ssize_t offer(self, Py_ssize_t most) except -2 nogil:
        with gil:
            return self.draw()

    cdef int observe(self, Batch batch, Py_ssize_t i, bint paid) except -1 nogil:
        with gil:
            return self.deliver(batch, i, paid)

    cdef int welcome(self, const word* row, Score score) except -1 nogil:
        if same_row(row, self.shared.best, self.n_words) and self.shared.archive.podium.size:
            # Its value has been corrected, so another string may be the best.
            row = self.shared.archive.podium.places[0].row
            score = self.shared.best_score = self.shared.archive.podium.places[0].score
            copy_row(self.shared.best, row, self.n_words)
        self.note(row, score)
        self.shared.stale = True
        return 0

    cdef Py_ssize_t draw(self) except -2:
        """Offer a row from the search that is owed most."""
        cdef Strand strand
        cdef Py_ssize_t chosen
        cdef double total
        self.most_open = max(self.most_open, self.n_open + 1)
        self.shared.width = max(self.shared.width, self.most_open)
        self.shared.n_idle = self.n_idle
        while True:
            if self.shared.stale:
                for chosen, share in enumerate(self.weigh()):
                    self.accounts[chosen].share, self.accounts[chosen].blocked = share, False
                self.shared.stale = False
            total = 0
            for account in self.accounts[:self.n_accounts]:
                total += 0 if account.blocked else account.share
            if total == 0:
                return 0
            chosen = self.choose(1 / total)
            strand = self.strand_of(chosen)
            if strand is None:
                self.accounts[chosen].blocked = True
            elif strand.probe.size == 0:
                return AGAIN
            else:
                break
        self.charge(chosen, 1)
        self.offered = <PyObject*>strand.probe
        return 1

    cdef void charge(self, Py_ssize_t payer, double cost) noexcept:
        """What one search pays, all earn by their shares, so that no credit grows without end."""
        cdef double total = 0
        for i in range(self.n_accounts):
            total += 0 if self.accounts[i].blocked else self.accounts[i].share
        if total:
            self.accounts[payer].credit -= cost
            cost /= total
            for i in range(self.n_accounts):
                if not self.accounts[i].blocked:
                    self.accounts[i].credit += cost * self.accounts[i].share

    cdef Py_ssize_t choose(self, double scale) noexcept:
        cdef Py_ssize_t chosen = 0
        cdef double most = -1e300
        cdef const Account* account
        for i in range(self.n_accounts):
            account = self.accounts + i
            if account.share and not account.blocked:
                if account.credit + account.share * scale > most:
                    chosen, most = i, account.credit + account.share * scale
        return chosen

    cdef Strand strand_of(self, Py_ssize_t account):
        """One that has a string to send or has just paused; or None."""
        cdef Search search = self.searches[account]
        cdef list ready = self.ready[account]
        cdef Strand strand
        cdef Batch probe
        while True:
            if not ready:
                if search.n_strands > (self.n_open if search.parallel else 0):
                    return None
                ready.append(self.spawn(search, account))
            strand = ready[len(ready) - 1]
            probe = strand.probe
            if probe.n_sent < probe.size:
                return strand
            if probe.n_answered < probe.size:  # it comes back with its last value
                strand.waits = True
                ready.pop()
                continue
            probe.n_sent = probe.n_answered = 0
            try:
                if next(strand.steps, FINISHED) is not FINISHED:
                    return strand
            except BaseException:  # that ends a generator; the next call sees it finished
                probe.size = 0
                raise
            ready.pop()
            self.strands[probe.owner], probe.size, self.shared.stale = None, 0, True
            self.vacant.append(probe.owner)
            search.n_strands -= 1
            return strand

    cdef Strand spawn(self, Search search, Py_ssize_t account):
        cdef Strand strand = Strand.__new__(Strand)
        strand.search, strand.account, strand.probe = search, account, Batch(self.n_bits, 1)
        strand.steps = search.strand(strand.probe)
        if not self.vacant:
            self.vacant.append(len(self.strands))
            self.strands.append(None)
        strand.probe.owner = self.vacant.pop()
        self.strands[strand.probe.owner] = strand
        search.n_strands += 1
        return strand

    cdef int deliver(self, Batch probe, Py_ssize_t i, bint paid) except -1:
        cdef Strand strand = self.strands[probe.owner]
        cdef list ready = self.ready[strand.account]
        strand.search.nfev += paid
        self.shared.nfev += paid
        self.shared.n_free += not paid
        if self.note(probe.row(i), probe.scores[i]):
            strand.search.n_records += 1
            strand.search.improved_at = strand.search.nfev
        if probe.n_answered == probe.size:
            if strand.waits:
                strand.waits = False
                ready.append(strand)
            self.accounts[strand.account].blocked = False
        if not paid:
            self.charge(strand.account, self.free_cost - 1)
        self.spent += 1 if paid else self.free_cost
        if self.spent >= self.round_cost:
            self.shared.width = max(self.least_width, self.most_open)
            self.n_generations, self.spent, self.most_open = self.n_generations + 1, 0, 0
        return 0

    cdef bint note(self, const word* row, Score score) noexcept nogil:
        """Keep the best string, and say whether this is a record that is more than an error."""
        cdef Score old = self.shared.best_score
        if self.shared.started and not better(score, old):
            return False
        self.shared.stale |= not self.shared.started or score.violation == 0 < old.violation
        copy_row(self.shared.best, row, self.n_words)
        self.shared.best_score, self.shared.started = score, True
        self.shared.n_records += 1
        return clearly_better(score, old, self.shared.error)
