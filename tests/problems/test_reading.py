import bz2
import gzip
import lzma
import re

import numpy as np
import pytest
import twins
from helpers import all_strings
from hypothesis import given
from hypothesis import strategies as st

from iagacore.problems import FORMATS, FormatError, read
from iagacore.problems.reading import lines

# Each text with the values of 000, 001, ..., 111.
SAMPLES = {
    "cnf": ("c one\np cnf 3 4\n1 -2\n0 2 2 3 0\n1 -1 0\n1 -2 0\n%\n0\n", [3, 4, 2, 2, 3, 4, 4, 4]),
    "wcnf": ("c--- 5%\np wcnf 3 3 10\n10 1 2 0\n4 -1 0\n3 3 0\n", [4, 7, 4, 7, 0, 3, 0, 3]),
    "maxcut": ("3 3\n1 2 5\n3 2 -1\n1 1 9\n", [0, -1, 4, 5, 5, 4, -1, 0]),
    "biqmac": ("3 2\n1 1 2\n1 3 -4\n", [0, 0, 0, 0, 2, -6, 2, -6]),
    "qubo": ("c x\np qubo 0 3 1 1\n0 0 1.5\n0 2 -4\n", [0, 0, 0, 0, 1.5, -2.5, 1.5, -2.5]),
    "stable-set": ("p edge 3 2\ne 2 1\ne 1 2\n", [0, 1, 1, 2, 1, 2, 0, 1]),
    "clique": ("p col 3 3\ne 1 3\ne 3 2\ne 2 2\n", [0, 1, 1, 2, 1, 2, 0, 1]),
}
SAVED_AS = {
    "plain": str.encode,
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "spacing": lambda text: ("\n " + text.replace(" ", " \t ").replace("\n", " \n\n")).encode(),
    "no last newline": lambda text: text.rstrip().encode(),
    "accents": lambda text: f"c café_ș\n{text}".encode(),
    "old accents": lambda text: f"c café\x85 1\n{text}".encode("latin-1"),
}


@pytest.fixture(scope="module")
def load(tmp_path_factory):
    folder = tmp_path_factory.mktemp("files")

    def load(content, format=None, name="file"):
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read(folder / name, format)

    return load


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("form", SAVED_AS)
def test_files_read_alike_however_they_are_saved(load, format, form):
    text, values = SAMPLES[format]
    problem = load(SAVED_AS[form](text), format)
    assert problem(all_strings(3)).tolist() == values
    assert problem.sense == ("min" if format in ("biqmac", "qubo") else "max")


@pytest.mark.parametrize(("suffix", "module"), [("gz", gzip), ("bz2", bz2), ("xz", lzma)])
def test_compressed_files(load, suffix, module):
    text, values = SAMPLES["cnf"]
    packed = module.compress(text.encode())
    assert load(packed, name=f"a.CNF.{suffix}")(all_strings(3)).tolist() == values
    for broken in (packed[:-9], text):
        with pytest.raises(FormatError, match="cannot be decompressed"):
            load(broken, name=f"a.cnf.{suffix}")


def test_quirks(load):
    assert load("p cnf 2 1\n1 2 0\n0\n", "cnf").clauses == [[1, 2]]
    assert load("p cnf 2 2\n1 0 -2\n", "cnf").clauses == [[1], [-2]]
    assert load("p cnf 2 2\n1 0 0", "cnf").clauses == [[1], []]
    new = load("c{\n3 1 0\nh -1 2 0\n", "wcnf")
    assert (new.n_bits, new.clauses, new.hard) == (2, [[1]], [[-1, 2]])
    assert load("p wcnf 1 1\n99 1 0", "wcnf").hard == []
    assert load(f"p wcnf 1 2 {2**64}\n{2**64} 1 0 3 -1 0", "wcnf").hard == [[1]]
    negative = load("-4 1 0\n2 -1 2 0\n", "wcnf")
    assert negative(all_strings(2)).tolist() == [2, 2, -4, -2]
    assert load("3 2\n1 2\n2 3\n", "maxcut")([0, 1, 0]) == 2
    assert load("9 1\n1 2 0\n", "maxcut").n_bits == 9
    assert load("p edge 2 1\ne 1 2\ne 2 1\n", "stable-set").optimum == 1
    assert load("p edge 2 1\ne 1 1\n", "stable-set").violation([1, 0]) == 1


@pytest.mark.parametrize("format", ["maxcut", "biqmac"])
def test_whole_numbers_as_numpy_saves_them(load, format):
    text, values = SAMPLES[format]
    floats = re.sub(r"-?\d+", lambda match: f"{int(match[0]):.18e}", text)
    assert load(floats, format)(all_strings(3)).tolist() == values


@pytest.mark.parametrize(("format", "optimum"), [("stable-set", 6), ("clique", 7)])
def test_graphs_with_weights_and_a_generator(load, format, optimum):
    text = "p edge 3 1\nd 2 L2\nx MIN_DIST 3\nv 1 0.5 0.5\nn 1 5\ne 1 2\nn 2 2\n"
    graph = load(text, format)
    assert (graph.weights.tolist(), graph.optimum) == ([5, 2, 1], optimum)


@pytest.mark.parametrize(
    ("format", "text"),
    [("cnf", "p cnf 30 2\n1 2 0\n-1 25 30 0"), ("wcnf", "p wcnf 30 2 99\n99 1 0\n10 -1 20 30 0")],
)
def test_no_cut_of_a_clause_file_is_read(load, format, text):
    for end in range(len(text)):
        with pytest.raises(FormatError):
            load(text[:end], format)


@pytest.mark.parametrize(
    ("format", "text", "cause"),
    [
        ("cnf", "", "line 1: the file holds no data"),
        ("cnf", "1 2 0\n", "line 1: expected the header"),
        ("cnf", "p cnf 2 3\n1 0\n2 0\n", "line 3: the file ends after 2 of its 3 clauses"),
        ("cnf", "p cnf 2 1\n1 0\n2 0\n", "line 3: there are more clauses"),
        ("cnf", "p cnf 2 1\n\n3 0\n", "line 3: a literal is 3"),
        ("cnf", "p cnf 2 1\n1 x 0\n", "line 2: a literal must be an integer"),
        ("cnf", "p cnf 99999999999 1\n", "line 1: the number of variables"),
        ("cnf", "p cnf 1 99999999999\n", "line 1: the number of clauses"),
        ("cnf", "p cnf 1 1\n1 0".encode("utf-16"), "UTF-16"),
        ("wcnf", f"{2**52} 1 0\n{2**52} 2 0\n1 1 0", "2\\^53"),
        ("wcnf", f"{2**52} 1 0\n{-(2**52)} 2 0\n", "2\\^53"),
        ("cnf", "p cnf 2 2\n0 1 0\n1 2 0\n", "line 3: .*count from 1"),
        ("cnf", "p cnf 2 1\n1 2 0 0\n", "line 2: .*count from 1"),
        ("wcnf", "h 1 2 0\n5 0 1 0\n", "line 2: .*count from 1"),
        ("wcnf", "3 1 2\n4 -1 0\n", "line 1: the clause does not end with 0"),
        ("qubo", "p qubo 0 2 2 1\n0 0 1\n0 1 2\n0 0 1\n", "line 4: this pair is on line 2"),
        ("qubo", "p qubo 0 2 0 2\n0 1 2\n1 0 2\n", "line 3: this pair is on line 2"),
        ("stable-set", "p edge 2 0\nn 1 2\nn 1 3\n", "line 3: vertex 1 has a weight already"),
        ("maxcut", "3 1\n1.5 2 1\n", "line 2: an index must be an integer"),
        ("wcnf", "h 1 0\n4 1", "line 2: .*truncated"),
        ("maxcut", "3 2\n1 2 1\n", "ends after 1 of its 2"),
        ("maxcut", "3 1\n0 2 1\n", "line 2: an index is 0"),
        ("maxcut", "3 2\n1 3 4\n1 2", "line 3: expected an entry"),
        ("maxcut", "3 1\n1 2 1,5\n", "line 2: a value must be a finite number"),
        ("biqmac", "2 2\n1 2 -3\n2 1 -3\n", "both triangles"),
        ("biqmac", "3 1\n1 2 nan\n", "finite"),
        ("qubo", "p qubo 0 2 1 0\n2 2 1\n", "an index is 2"),
        ("clique", "p edge 9000000 1\ne 1 2\n", "line 1: .*limit"),
        ("stable-set", "p edge 3 2\ne 1 2\n", "truncated"),
        (None, "3 1\n1 2 1\n", "give format"),
    ],
)
def test_errors_name_file_line_and_cause(load, format, text, cause):
    with pytest.raises(FormatError, match=f"file.*{cause}"):
        load(text, format)


def test_a_file_that_decompresses_past_the_limit_is_refused(load, monkeypatch):
    monkeypatch.setattr(lines, "MAX_FILE_BYTES", 2**21)
    with pytest.raises(FormatError, match="limit of 2 MiB"):
        load(gzip.compress(b"\n" * 2**23), name="a.cnf.gz")


literals = st.integers(-5, 5).filter(bool)
entries = st.lists(
    st.tuples(st.integers(0, 4), st.integers(0, 4), st.integers(-99, 99)), max_size=9
)


@given(st.lists(st.tuples(st.integers(1, 9), st.lists(literals, max_size=4)), max_size=9))
def test_clauses_round_trip(load, rows):
    X, clauses = all_strings(5), [clause for _, clause in rows]
    bodies = [" ".join(map(str, [*clause, 0])) for clause in clauses]
    assert load("\n".join([f"p cnf 5 {len(rows)}", *bodies]), "cnf").clauses == clauses
    weighted = [f"{weight} {body}" for (weight, _), body in zip(rows, bodies, strict=True)]
    problem = load("\n".join([f"p wcnf 5 {len(rows)} 9", *weighted]), "wcnf")
    assert (problem(X) == twins.maxsat(clauses, [w * (w < 9) for w, _ in rows], X)).all()
    assert problem.hard == [clause for weight, clause in rows if weight == 9]


@given(entries)
def test_matrices_and_graphs_round_trip(load, rows):
    X, m = all_strings(5), len(rows)

    def text(header, line):
        return "\n".join([header, *(line.format(i + 1, j + 1, w, i, j) for i, j, w in rows)])

    def quadratic(off_diagonal):
        return sum((w * (1 if i == j else off_diagonal) * X[:, i] * X[:, j] for i, j, w in rows), 0)

    assert (load(text(f"5 {m}", "{0} {1} {2}"), "maxcut")(X) == twins.cut(rows, X)).all()
    if len({frozenset((i, j)) for i, j, _ in rows}) == m:
        assert (load(text(f"5 {m}", "{0} {1} {2}"), "biqmac")(X) == quadratic(2)).all()
        assert (load(text(f"p qubo 0 5 0 {m}", "{3} {4} {2}"), "qubo")(X) == quadratic(1)).all()
    joined = np.zeros((5, 5), bool)
    for i, j, _ in rows:
        joined[i, j] = joined[j, i] = True
    for format, forbidden in (("stable-set", joined), ("clique", ~joined & ~np.eye(5, dtype=bool))):
        problem = load(text(f"p edge 5 {m}", "e {0} {1}"), format)
        assert ((problem.violation(X) > 0) == ((X @ forbidden) & X).any(1)).all()


junk = st.sampled_from(
    [b"", b"-", b"9" * 5000, b"1e999", b"\xff", b"\n", b" 0", b"h", b"p", b"\xc2\xb2"]
)


@given(
    st.sampled_from(FORMATS), st.lists(st.tuples(st.integers(0, 50), junk | st.binary(max_size=2)))
)
def test_mangled_text_is_read_or_refused(load, format, edits):
    content = SAMPLES[format][0].encode()
    for place, insert in edits[:3]:
        content = content[:place] + insert + content[place + 1 :]
    try:
        problem = load(content, format)
    except FormatError as error:
        assert ", line " in str(error)
    else:
        assert np.isfinite(problem(np.zeros(problem.n_bits, bool)))
