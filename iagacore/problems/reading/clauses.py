"""DIMACS CNF, and both forms of WCNF."""

import math
from array import array
from collections.abc import Iterable
from itertools import chain

import numpy as np

from iagacore.checks import MAX_BITS, MAX_PARTS
from iagacore.problems.maxsat import Flat, MaxSAT
from iagacore.problems.reading.lines import Lines, check_count, number, unexpected, whole


def read_cnf(lines: Lines) -> MaxSAT:
    header = lines.first()
    if header[:2] != ["p", "cnf"] or len(header) != 4:
        raise unexpected("the header 'p cnf VARIABLES CLAUSES'", header)
    return _read_clauses(lines, header, weighted=False)


def read_wcnf(lines: Lines) -> MaxSAT:
    header = lines.first()
    if header[0] != "p":  # the form of 2022
        return _read_clauses(chain([header], lines), None, weighted=True)
    if header[:2] != ["p", "wcnf"] or len(header) not in (4, 5):
        raise unexpected("the header 'p wcnf VARIABLES CLAUSES [TOP]'", header)
    return _read_clauses(lines, header, weighted=True)


def _read_clauses(lines: Iterable[list[str]], header: list[str] | None, weighted: bool) -> MaxSAT:
    """A stream of tokens, in which 0 ends a clause and a new line does not."""
    n_bits = whole(header[2], "the number of variables", 1, MAX_BITS) if header else MAX_BITS
    declared = whole(header[3], "the number of clauses", 0, MAX_PARTS) if header else MAX_PARTS
    top = number(header[4], "the top weight") if header and len(header) == 5 else math.inf
    literals, ends, weights = array("q"), array("q"), array("d")  # a hard clause weighs inf
    inside = False
    for tokens in lines:
        if tokens[0][0] in "%\x1a":  # SATLIB's end mark, and DOS's
            break
        for token in tokens:
            if not inside:
                if len(ends) == declared:
                    if token == "0":  # some files end with a stray one
                        continue
                    check_count("clauses", declared + 1, declared)
                inside = True
                if weighted:
                    weights.append(_weight(token, top))
                    continue
            if literal := whole(token, "a literal", -n_bits, n_bits):
                literals.append(literal)
            else:
                ends.append(len(literals))
                inside = False
    if inside:
        # Only a header's count can tell a missing last 0 from a truncation.
        if not header or len(literals) == (ends[-1] if ends else 0):
            raise ValueError("the last clause does not end with 0; is the file truncated?")
        ends.append(len(literals))
    if header:
        check_count("clauses", len(ends), declared)

    lengths, flat = np.diff(np.asarray(ends), prepend=0), np.asarray(literals)
    given = np.asarray(weights) if weighted else np.ones(len(ends))
    hard = np.isinf(given)
    in_hard, soft = np.repeat(hard, lengths), given[~hard]
    if soft.sum() >= 2**53:
        raise ValueError("the soft weights sum past 2^53, where values would be rounded")
    return MaxSAT(
        Flat(lengths[~hard], flat[~in_hard]),
        soft,
        hard=Flat(lengths[hard], flat[in_hard]),
        n_bits=n_bits if header else None,
    )


def _weight(token: str, top: float) -> float:
    weight = math.inf if token == "h" else number(token, "a clause's weight")
    if weight < 0:
        raise ValueError(f"a clause's weight must not be negative, as {weight} is")
    return math.inf if weight >= top else min(weight, 2**53)
