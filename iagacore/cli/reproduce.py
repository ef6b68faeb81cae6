"""Run an experiment from the papers."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

EXPERIMENTS = "table1", "ablations", "conflicts", "certainty"


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("experiment", choices=EXPERIMENTS)
    add("--runs", type=int, metavar="N", help="for each cell or level")
    add("--seed", type=int, default=0)
    add("--workers", type=int, default=-1, metavar="N", help="by default one for each core")
    add("--csv", type=Path, metavar="FILE", help="also write one row for each run")
    add("--plots", type=Path, default=Path(), metavar="FOLDER", help="for certainty's figures")


def run(arguments: Namespace) -> int:
    from iagacore import experiments

    if arguments.csv and (arguments.csv.is_dir() or not arguments.csv.absolute().parent.is_dir()):
        raise ValueError(f"--csv {arguments.csv} must name a file in a folder that exists")
    if arguments.experiment == "certainty":
        from iagacore import plot  # before the work, in case matplotlib is missing

        arguments.plots.mkdir(parents=True, exist_ok=True)
    runs = {} if arguments.runs is None else {"runs": arguments.runs}
    report = getattr(experiments, arguments.experiment)(
        **runs, seed=arguments.seed, workers=arguments.workers, progress=True
    )
    print(report)
    if arguments.csv:
        report.study.to_csv(arguments.csv)
    if arguments.experiment == "certainty":
        for name, figure in plot.certainty_figures(report.study).items():
            figure.savefig(path := arguments.plots / f"certainty-{name}.png", dpi=110)
            print(f"wrote {path}")
    return 0
