"""Evaluations on Dask. Give a scheduler's address, or none for a cluster on this computer."""

import sys
import time

from dask.distributed import Client

import iagacore as ic


def slow(x):
    time.sleep(0.005)
    return (x[1:] != x[:-1]).sum()


if __name__ == "__main__":
    local = {"n_workers": 2, "host": "127.0.0.1", "dashboard_address": None}
    with Client(sys.argv[1]) if len(sys.argv) > 1 else Client(**local) as client:
        result = ic.maximize(slow, 24, workers=client.get_executor(), target=23, seed=1)
    print(f"{result.fun:.0f} alternations after {result.nfev} evaluations")
