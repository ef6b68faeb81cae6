"""DIMACS CNF, and both forms of WCNF."""

import math
from array import array
from collections.abc import Iterable
from itertools import chain, takewhile

import numpy as np

from iagacore.checks import MAX_BITS, MAX_PARTS
from iagacore.problems.maxsat import Flat, MaxSAT
from iagacore.problems.reading.lines import Lines, check_count, number, unexpected, whole

FROM_ONE = "a 0 ends a clause, so variables must count from 1"


class Collected:
    """Clauses so far. A hard one weighs inf."""

    def __init__(self) -> None:
        self.literals, self.ends, self.weights = array("q"), array("q"), array("d")

    def end_clause(self) -> None:
        self.ends.append(len(self.literals))

    def problem(self, n_bits: int | None) -> MaxSAT:
        lengths, flat = np.diff(np.asarray(self.ends), prepend=0), np.asarray(self.literals)
        weights = np.asarray(self.weights)
        hard = np.isinf(weights)
        in_hard, soft = np.repeat(hard, lengths), weights[~hard]
        if np.abs(soft).sum() >= 2**53:
            raise ValueError("the soft weights sum past 2^53, where values would be rounded")
        return MaxSAT(
            Flat(lengths[~hard], flat[~in_hard]),
            soft,
            hard=Flat(lengths[hard], flat[in_hard]),
            n_bits=n_bits,
        )


def read_cnf(lines: Lines) -> MaxSAT:
    header = lines.first()
    if header[:2] != ["p", "cnf"] or len(header) != 4:
        raise unexpected("the header 'p cnf VARIABLES CLAUSES'", header)
    return _read_stream(lines, header)


def read_wcnf(lines: Lines) -> MaxSAT:
    header = lines.first()
    if header[0] != "p":
        return _read_rows(chain([header], lines))
    if header[:2] != ["p", "wcnf"] or len(header) not in (4, 5):
        raise unexpected("the header 'p wcnf VARIABLES CLAUSES [TOP]'", header)
    return _read_stream(lines, header)


def _read_stream(lines: Lines, header: list[str]) -> MaxSAT:
    """After a header, 0 ends a clause and a new line does not."""
    n_bits = whole(header[2], "the number of variables", 1, MAX_BITS)
    declared = whole(header[3], "the number of clauses", 0, MAX_PARTS)
    top = number(header[4], "the top weight") if len(header) == 5 else math.inf
    clauses, weighted = Collected(), header[1] == "wcnf"
    literals, ends = clauses.literals, clauses.ends
    inside, ended = False, True
    for tokens in takewhile(_is_data, lines):
        if tokens == ["0"] and len(ends) == declared:  # some files end with a stray one
            continue
        ended = lines.ended
        for token in tokens:
            if not inside:
                if len(ends) == declared:
                    raise ValueError(
                        f"there are more clauses than the {declared} that the header declares; "
                        f"{FROM_ONE}"
                    )
                inside = True
                clauses.weights.append(_weight(token, top) if weighted else 1)
                if weighted:
                    continue
            if literal := whole(token, "a literal", -n_bits, n_bits):
                literals.append(literal)
            else:
                clauses.end_clause()
                inside = False
    if inside:  # a line end after some literals shows that only the 0 was left out
        if not ended or len(literals) == (ends[-1] if ends else 0):
            raise ValueError("the last clause does not end with 0; is the file truncated?")
        clauses.end_clause()
    check_count("clauses", len(ends), declared)
    return clauses.problem(n_bits)


def _read_rows(lines: Iterable[list[str]]) -> MaxSAT:
    """The form of 2022. No header counts the clauses, so each must be exactly one line."""
    clauses = Collected()
    for weight, *rest in takewhile(_is_data, lines):
        clauses.weights.append(_weight(weight, math.inf))
        literals = [whole(token, "a literal", -MAX_BITS, MAX_BITS) for token in rest]
        if not literals or literals.pop():
            raise ValueError("the clause does not end with 0; is the file truncated?")
        if 0 in literals:
            raise ValueError(f"there is a 0 inside the line; {FROM_ONE}")
        clauses.literals.extend(literals)
        clauses.end_clause()
    return clauses.problem(None)


def _is_data(tokens: list[str]) -> bool:
    return tokens[0][0] not in "%\x1a"  # SATLIB's end mark, and DOS's


def _weight(token: str, top: float) -> float:
    weight = math.inf if token == "h" else number(token, "a clause's weight")
    return math.inf if weight >= top else max(-(2**53), min(weight, 2**53))
