"""Tabu search on stable sets, which never leaves the feasible strings."""
cimport cython
from libc.math cimport INFINITY

from iagacore._core.base.bits cimport get_bit, put_bit
from iagacore._core.base.cpu cimport word
from iagacore._core.base.memory cimport Arena
from iagacore._core.base.rng cimport rng_below
from iagacore._core.fitness.parts cimport Parts, heed
from iagacore._core.solvers.bag cimport Bag
from iagacore._core.solvers.landscape cimport Landscape
from iagacore._core.solvers.local cimport LocalSearch

cdef enum:
    N_SAMPLED = 64  # candidates compared in one move
    PHASE = 30  # moves for each vertex; every third phase roams, and the others stay

# When staying and when roaming, as they did best on random graphs and on those with hidden sets.
cdef int[2] SHORTEST_TENURE = [1, 6]  # moves for which a vertex stays out
cdef int[2] TENURE_SPREAD = [10, 15]
cdef int[2] KICK_EVERY = [200, 4000]  # moves, on average, between pushes of a random vertex


def is_stable_set(Parts parts not None):
    """Whether soft parts are single literals, and hard ones pairs that name one bit of a locus."""
    cdef Arena scratch = Arena()
    cdef char* named = <char*>scratch.alloc(2 * parts.n_bits, 1)
    if parts.longest > 2 or parts.n_tables or not parts.n_hard:
        return False
    for c in range(parts.n_conjunctions):
        if parts.is_hard(c):
            for literal in parts.literals[parts.starts[c]:parts.starts[c + 1]]:
                named[literal] = True
                if named[literal ^ 1]:
                    return False
        if parts.starts[c + 1] - parts.starts[c] not in (1, 1 + parts.is_hard(c)):
            return False
    return True


@cython.final
cdef class Pushing(LocalSearch):
    """A move pushes a vertex into the set, and its neighbours out."""

    cdef int* neighbours  # from the landscape's conjunction_starts
    cdef char* inside
    cdef double* weights
    # Twice a vertex's weight, less that of its neighbours in the set. A candidate has room left:
    # with equal weights it is one that adds to the set or swaps with a member.
    cdef double* room
    cdef Bag candidates
    cdef long long* free_at
    cdef bint roams

    def __init__(self, Landscape landscape, start, word seed):
        super().__init__(landscape, seed)
        if not is_stable_set(self.parts):
            raise ValueError("the model is not a stable set problem")
        cdef Py_ssize_t n = self.n_bits
        cdef const word* row = <word*>self.adopt(start, "uint64", self.n_words)
        self.inside = <char*>self.alloc(n, 1)
        self.weights = <double*>self.alloc(n, sizeof(double))
        self.room = <double*>self.alloc(n, sizeof(double))
        self.free_at = <long long*>self.alloc(n, sizeof(long long))
        self.neighbours = <int*>self.alloc(landscape.conjunction_starts[n], sizeof(int))
        self.candidates = Bag(n)
        for vertex in range(<int>n):
            heed(vertex)
            self.read_vertex(vertex)
        self.n_trail = self.n_words + 1
        for vertex in range(<int>n):
            if get_bit(row, vertex) != get_bit(self.x, vertex) and self.room[vertex] > 0:
                self.push(vertex)
        self.keep()

    cdef void read_vertex(self, int vertex) noexcept:
        """Leave it outside the set. Its soft parts, and a loop, make it its own neighbour."""
        cdef double[2] worth = [0, 0]  # of each bit
        cdef int c, first, last, bit = -1  # that stands for inside
        cdef bint looped = False
        cdef const int* starts = self.landscape.conjunction_starts
        for i in range(starts[vertex], starts[vertex + 1]):
            c = self.landscape.conjunction_links[i].part
            first, last = self.parts.starts[c], self.parts.starts[c + 1] - 1
            self.neighbours[i] = (self.parts.literals[first] ^ self.parts.literals[last]) >> 1
            self.neighbours[i] ^= vertex
            if self.parts.is_hard(c):
                bit, looped = self.landscape.conjunction_links[i].detail, looped or first == last
            else:
                worth[self.parts.literals[first] & 1] += self.landscape.sign * self.parts.weights[c]
        bit = worth[1] > worth[0] if bit < 0 else bit
        put_bit(self.x, vertex, 1 - bit)
        self.value += worth[1 - bit]
        self.weights[vertex] = 0 if looped else worth[bit] - worth[1 - bit]
        self.room[vertex] = 2 * self.weights[vertex] if self.weights[vertex] > 0 else -INFINITY
        self.candidates.put(vertex, self.room[vertex] > 0)

    cdef void search(self, long long until) noexcept nogil:
        cdef int vertex
        while self.work < until:
            self.moves += 1
            self.work += 60
            self.roams = self.moves // (PHASE * self.n_bits) % 3 == 2
            vertex = self.best_candidate() if rng_below(&self.rng, KICK_EVERY[self.roams]) else -1
            if vertex < 0:
                vertex = <int>rng_below(&self.rng, self.n_bits)
            if self.weights[vertex] > 0 and not self.inside[vertex]:
                self.push(vertex)
                if self.value > self.best_score.value:
                    self.keep()

    cdef int best_candidate(self) noexcept nogil:
        """The one that gains most, or -1 if all are tabu.

        Ties go at random or, when roaming, to the vertex that has been out longest. The first
        keeps to good regions; the second finds sets that are hidden among unlikely vertices.
        """
        cdef int vertex, chosen = -1
        cdef double gain, top = -INFINITY, record = self.best_score.value - self.value
        cdef long long rank, first = 0
        cdef Py_ssize_t count = min(self.candidates.size, N_SAMPLED)
        self.work += 4 * count
        for i in range(count):
            vertex = self.candidates.sample(i, N_SAMPLED, &self.rng)
            gain = self.room[vertex] - self.weights[vertex]
            if gain >= top and (self.free_at[vertex] <= self.moves or gain > record):
                rank = self.free_at[vertex] if self.roams else rng_below(&self.rng, 1 << 30)
                if gain > top or rank < first:
                    chosen, top, first = vertex, gain, rank
        return chosen

    cdef void push(self, int vertex) noexcept nogil:
        cdef double weight = self.weights[vertex]
        cdef double* room = self.room
        cdef const int* starts = self.landscape.conjunction_starts
        for other in self.neighbours[starts[vertex]:starts[vertex + 1]]:
            if room[other] > 0:
                if self.inside[other]:
                    self.drop(other)
                if room[other] <= weight:
                    self.candidates.put(other, False)
            room[other] -= weight
        room[vertex] = 2 * weight  # it is among its own neighbours
        self.move(vertex, True)

    cdef void drop(self, int vertex) noexcept nogil:
        cdef double weight = self.weights[vertex]
        cdef double* room = self.room
        cdef const int* starts = self.landscape.conjunction_starts
        for other in self.neighbours[starts[vertex]:starts[vertex + 1]]:
            room[other] += weight
            if room[other] > 0:
                self.candidates.put(other, True)
        room[vertex] = 2 * weight  # it is among its own neighbours
        tenure = SHORTEST_TENURE[self.roams] + rng_below(&self.rng, TENURE_SPREAD[self.roams])
        self.free_at[vertex] = self.moves + tenure
        self.move(vertex, False)

    cdef inline void move(self, int vertex, bint inside) noexcept nogil:
        cdef const int* starts = self.landscape.conjunction_starts
        self.inside[vertex] = inside
        self.candidates.put(vertex, not inside)
        self.value += self.weights[vertex] if inside else -self.weights[vertex]
        self.work += 60 + starts[vertex + 1] - starts[vertex]
        self.turn_over(vertex)
