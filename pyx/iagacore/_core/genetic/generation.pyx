"""One generation of TGA, IAGA or IAGA+: breed as allotted, count events, learn, replace."""
cimport cython
from cpython.ref cimport PyObject
from libc.string cimport memset

from iagacore._core.base.bits cimport flip_bit, same_row
from iagacore._core.base.cpu cimport poll, word
from iagacore._core.base.proposer cimport Generational
from iagacore._core.base.rng cimport rng_below
from iagacore._core.base.score cimport Score, better
from iagacore._core.genetic.operator cimport (
    ABSOLUTE_IMPROVEMENT, IMPROVEMENT, PLATEAU_WALK, WORSENING, Event, OperatorKernel,
)
from iagacore._core.genetic.ranking cimport Population


cdef struct Post:  # an operator's place in the generation
    PyObject* operator
    Py_ssize_t n_offspring
    Py_ssize_t[4] events


@cython.final
cdef class GeneticAlgorithm(Generational):
    cdef Population population
    cdef list operators
    cdef Post* posts
    cdef Py_ssize_t n_posts, n_offspring, most_parents
    cdef int* ranks  # of the parents of each application, at its first child
    cdef const word** parents
    cdef bint guards_clones, learns, elitist

    def __init__(
        self, list operators, word seed, *, Py_ssize_t population, double pressure,
        bint guards_clones, bint learns, bint elitist,
    ):
        # The spare row takes a second child that the population has no place for.
        super().__init__(operators[0].n_bits, population, population + 1, seed)
        self.most_parents = max([operator.n_parents for operator in operators])
        if self.most_parents > population:
            raise ValueError(
                f"an operator takes {self.most_parents} parents from a population of {population}"
            )
        self.population = Population(self.n_bits, population, pressure, self.most_parents)
        self.n_offspring, self.n_posts = population, len(operators)
        self.guards_clones, self.learns, self.elitist = guards_clones, learns, elitist
        self.ranks = <int*>self.alloc(population * self.most_parents, sizeof(int))
        self.parents = <const word**>self.alloc(self.most_parents, sizeof(word*))
        self.posts = <Post*>self.alloc(self.n_posts, sizeof(Post))
        self.posts[0].n_offspring = population
        self.operators = list(operators)
        for i, operator in enumerate(operators):
            self.install(i, operator)

    cpdef install(self, size_t i, OperatorKernel operator):
        if operator is None or operator.n_bits != self.n_bits or i >= <size_t>self.n_posts:
            raise ValueError("the operator does not fit this population")
        if operator.n_parents > self.most_parents:
            raise ValueError("an operator's offspring must not take more parents than it does")
        self.operators[i] = operator
        self.posts[i].operator = <PyObject*>operator

    def allot(self, list counts):
        """Set each operator's offspring. A surplus comes off the last ones."""
        cdef Py_ssize_t i, left = self.n_offspring
        if len(counts) != self.n_posts or min(counts) < 0 or sum(counts) < left:
            raise ValueError(f"{counts} does not allot {left} offspring")
        for i in range(self.n_posts):
            self.posts[i].n_offspring = min(left, <Py_ssize_t>counts[i])
            left -= self.posts[i].n_offspring

    def events(self):
        """Each operator's count of the four events in the last generation."""
        return [
            (post.events[0], post.events[1], post.events[2], post.events[3])
            for post in self.posts[:self.n_posts]
        ]

    cdef int begin(self) except -1 nogil:
        return self.population.replace(self.batch, False, &self.rng)

    cdef int propose(self) except -1 nogil:
        cdef Py_ssize_t i, first = 0
        cdef double due = 0
        for i in range(self.n_posts):
            post = self.posts + i
            self.breed(<OperatorKernel>post.operator, first, post.n_offspring, &due)
            first += post.n_offspring
        self.batch.size = first
        return 1

    cdef int breed(
        self, OperatorKernel operator, Py_ssize_t first, Py_ssize_t count, double* due
    ) except -1 nogil:
        cdef Py_ssize_t i = first, child, parent
        cdef word* row
        while i < first + count:
            self.population.pick(self.ranks + i * self.most_parents, operator.n_parents, &self.rng)
            self.find_parents(i, operator.n_parents)
            operator.apply(self.parents, self.batch.row(i), &self.rng)
            for child in range(operator.n_children if self.guards_clones else 0):
                row = self.batch.row(i + child)
                for parent in range(operator.n_parents):
                    if same_row(row, self.parents[parent], self.n_words):
                        flip_bit(row, rng_below(&self.rng, self.n_bits))
                        break
            i += operator.n_children
            if self.n_words > 256 or i & 1022 == 1022:
                poll(due)
        return 0

    cdef inline void find_parents(self, Py_ssize_t i, Py_ssize_t count) noexcept nogil:
        cdef Py_ssize_t k
        for k in range(count):
            self.parents[k] = self.population.members[self.ranks[i * self.most_parents + k]].row

    cdef int learn(self) except -1 nogil:
        cdef Py_ssize_t i, first = 0
        for i in range(self.n_posts):
            self.review(<OperatorKernel>self.posts[i].operator, self.posts + i, first)
            first += self.posts[i].n_offspring
        self.population.replace(self.batch, self.elitist, &self.rng)
        return 1

    cdef int review(self, OperatorKernel operator, Post* post, Py_ssize_t first) except -1 nogil:
        cdef Py_ssize_t i = first, end = first + post.n_offspring
        cdef Event event
        memset(post.events, 0, sizeof(post.events))
        while i < end:
            event = self.classify(i, min(operator.n_children, end - i), operator.n_parents)
            post.events[<int>event] += 1
            if self.learns:
                self.find_parents(i, operator.n_parents)
                operator.observe(self.parents, self.batch.row(i), event)
            i += operator.n_children
        operator.settle()
        return 0

    cdef inline Event classify(
        self, Py_ssize_t i, Py_ssize_t n_children, Py_ssize_t n_parents
    ) noexcept nogil:
        cdef const int* ranks = self.ranks + i * self.most_parents
        cdef int top = ranks[0], bottom = ranks[0]
        cdef Py_ssize_t k
        for k in range(1, n_parents):
            top, bottom = min(top, ranks[k]), max(bottom, ranks[k])
        cdef Score one = self.batch.scores[i], other = self.batch.scores[i + n_children - 1]
        cdef Score bar = self.population.members[top].score
        if better(one, bar) | better(other, bar):
            bar = self.population.members[0].score
            return ABSOLUTE_IMPROVEMENT if better(one, bar) or better(other, bar) else IMPROVEMENT
        bar = self.population.members[bottom].score
        return WORSENING if better(bar, one) | better(bar, other) else PLATEAU_WALK
