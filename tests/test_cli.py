import json
import signal
import subprocess
import sys
import time

import pytest

from iagacore.cli import main
from iagacore.problems import MaxSAT, read


@pytest.fixture
def wcnf(tmp_path):
    (path := tmp_path / "a.wcnf").write_text("h 1 2 0\n4 -1 0\n3 -2 0\n2 3 0\n")
    return str(path)


def test_solve_prints_value_assignment_and_reason(wcnf, capsys):
    assert main(["solve", wcnf, "--seed", "1"]) == 0
    out, err = capsys.readouterr()
    lines = dict(line.split(": ") for line in out.splitlines())
    assert (lines["value"], lines["cost"], lines["assignment"]) == ("6", "3", "011")
    assert "proven" in lines["stopped"]
    assert "best 6" in err


def test_json_sense_and_method(wcnf, capsys):
    assert (
        main(["solve", wcnf, "--minimize", "--json", "--method", "tga", "--max-evals", "1e3"]) == 0
    )
    report = json.loads(capsys.readouterr().out)
    assert (report["fun"], report["x"], report["nfev"], report["proven"]) == (
        0,
        [1, 1, 0],
        1000,
        False,
    )


def test_without_a_feasible_string_there_is_no_assignment(tmp_path, capsys):
    (path := tmp_path / "a.wcnf").write_text("h 1 0\nh -1 0\n2 2 0\n")
    assert main(["solve", str(path)]) == 3
    lines = dict(line.split(": ") for line in capsys.readouterr().out.splitlines())
    assert (lines["stopped"], "assignment" in lines) == ("there is no feasible string", False)
    assert main(["solve", str(path), "--json"]) == 3
    report = json.loads(capsys.readouterr().out)
    assert (report["x"], report["feasible"], report["proven"]) == (None, False, True)


@pytest.mark.parametrize(
    "arguments",
    [
        ["solve", "missing.cnf"],
        ["solve", __file__],
        ["solve", __file__, "--format", "cnf"],
        ["solve"],
        [],
        ["solve", "WCNF", "--max-time", "-1"],
        ["solve", "WCNF", "--method", "x"],
        ["reproduce", "table1", "--runs", "0"],
    ],
)
def test_errors_are_one_line(arguments, wcnf):
    command = [sys.executable, "-m", "iagacore", *(wcnf if a == "WCNF" else a for a in arguments)]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode != 0
    assert (done.stdout, len(done.stderr.splitlines())) == ("", 1)


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_ctrl_c_prints_the_best_so_far(tmp_path):
    clauses = (" ".join(map(str, [*c, 0])) for c in MaxSAT.random(200, 3000, seed=1).clauses)
    (path := tmp_path / "a.cnf").write_text("\n".join(["p cnf 200 3000", *clauses]))
    command = [sys.executable, "-m", "iagacore", "solve", path, "--json", "--max-time", "600"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as child:
        child.stderr.read(1)
        time.sleep(0.2)
        child.send_signal(signal.SIGINT)
        report = json.loads(child.communicate(timeout=30)[0])
    assert (child.returncode, report["message"]) == (130, "interrupted")
    assert report["fun"] == read(path)(report["x"])


def test_reproduce_prints_a_table_and_writes_rows(tmp_path, capsys):
    assert main(["reproduce", "conflicts", "--runs", "1", "--csv", str(tmp_path / "rows.csv")]) == 0
    out, err = capsys.readouterr()
    assert "IAGA+" in out
    assert "24/24" in err
    assert len((tmp_path / "rows.csv").read_text().splitlines()) == 25
