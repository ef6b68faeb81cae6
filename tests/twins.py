"""Slow, obvious versions of the kernels."""

from itertools import combinations

import numpy as np


class Random:
    """The kernels' generator, by way of NumPy's."""

    def __init__(self, seed):
        self.source = np.random.SFC64()
        state = self.source.state
        state["state"]["state"] = np.array([seed, seed, seed, 1], np.uint64)
        self.source.state = state
        self.source.random_raw(12)

    def below(self, bound):
        return int(self.source.random_raw()) * bound >> 64

    def string(self, n_bits):
        words = self.source.random_raw((n_bits + 63) // 64)
        return np.unpackbits(words.view(np.uint8), bitorder="little")[:n_bits].astype(bool)

    def permutation(self, count):
        items = list(range(count))
        for i in range(count - 1, 0, -1):
            j = self.below(i + 1)
            items[i], items[j] = items[j], items[i]
        return items


class Chromosome:
    def __init__(self, x, hand, history):
        self.x, self.hand, self.length = x, hand, min(history, 2 ** len(x) - 1)
        self.seen = [{} for _ in hand]  # each detector's values, by state
        self.history = [x.tobytes()]
        self.masks, self.radius, self.improved = iter(()), 0, False

    def inspect(self, string, fitness):
        for sites, seen in zip(self.hand, self.seen, strict=True):
            state = sum(int(string[site]) << j for j, site in enumerate(sites))
            seen.setdefault(state, []).append(fitness)

    def opinions(self):
        for sites, seen in zip(self.hand, self.seen, strict=True):
            weights = {state: sum(values) / len(values) for state, values in sorted(seen.items())}
            best = max(weights, key=weights.get)
            yield weights[best], {site: best >> j & 1 for j, site in enumerate(sites)}

    def next_mask(self, random):
        mask = None if self.improved and self.radius > 1 else next(self.masks, None)
        if mask is None:
            self.radius = 1 if self.improved else self.radius % len(self.x) + 1
            self.improved = False
            self.masks = combinations(random.permutation(len(self.x)), self.radius)
            mask = next(self.masks)
        return np.isin(np.arange(len(self.x)), mask)

    def made_new(self, y, random):
        new = y
        if y.tobytes() in self.history:
            self.history.remove(y.tobytes())
            self.history.append(y.tobytes())
            while new.tobytes() in self.history:
                new = y ^ self.next_mask(random)
        self.history = [*self.history, new.tobytes()][-self.length :]
        return new


class CLGA:
    def __init__(self, n_bits, sites, seed, n_mates, history, n_sites):
        self.random, self.n_mates, self.n_sites = Random(seed), n_mates, n_sites
        self.members = [Chromosome(self.random.string(n_bits), hand, history) for hand in sites]
        self.offsets, self.begun = list(range(1, len(sites))), False

    def ask(self):
        if not self.begun:
            return np.array([member.x for member in self.members])
        return np.array([self.offspring(i) for i in range(len(self.members))])

    def offspring(self, i):
        member, offsets, count = self.members[i], self.offsets, len(self.members)
        for k in range(self.n_mates):
            j = k + self.random.below(count - 1 - k)
            offsets[k], offsets[j] = offsets[j], offsets[k]
        mates = [self.members[(i + offset) % count] for offset in offsets[: self.n_mates]]
        for mate in mates:
            member.inspect(mate.x, mate.fitness)
        opinions = [opinion for one in (member, *mates) for opinion in one.opinions()]
        written = {}
        for _, state in sorted(opinions, key=lambda opinion: -opinion[0]):
            if len(written) >= self.n_sites:
                break
            if all(written.get(site, bit) == bit for site, bit in state.items()):
                written |= state
        y = member.x.copy()
        y[list(written)] = list(written.values())
        return member.made_new(y, self.random)

    def tell(self, strings, values):
        for member, y, value in zip(self.members, strings, values, strict=True):
            member.inspect(y, value)
            if not self.begun or value > member.fitness:
                member.x, member.fitness, member.improved = y, value, self.begun
        self.begun = True


def clause_holds(clause, X):
    return np.any([np.zeros(len(X), bool), *(X[:, abs(k) - 1] == (k > 0) for k in clause)], axis=0)


def maxsat(clauses, weights, X):
    return sum((w * clause_holds(c, X) for c, w in zip(clauses, weights, strict=True)), 0 * X[:, 0])


def tables(loci, values, X):
    parts = [
        np.reshape(table, (2,) * len(own))[tuple(X[:, own].T.astype(int))]
        for own, table in zip(loci, values, strict=True)
    ]
    return np.mean(parts, axis=0)


def patterns(texts, X):
    symbols = np.array([list(text) for text in texts])
    return ((symbols == "*") | ((symbols == "1") == X[:, None])).all(2).sum(1)


def cut(edges, X):
    return sum((w * (X[:, int(u)] != X[:, int(v)]) for u, v, w in edges), 0 * X[:, 0])
