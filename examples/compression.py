"""Tunes LZMA's settings for some of Python's own source files, or for a file that you name."""

import argparse
import inspect
import lzma
import sys
from pathlib import Path

import iagacore as ic

source = inspect.getsource(argparse).encode()
data = (Path(sys.argv[1]).read_bytes() if len(sys.argv) > 1 else source)[:200_000]
FINDERS = {"hc3": lzma.MF_HC3, "hc4": lzma.MF_HC4, "bt2": lzma.MF_BT2, "bt4": lzma.MF_BT4}

space = {
    "lc": range(5),
    "lp": range(5),
    "pb": range(5),
    "finder": list(FINDERS),
    "nice_len": ic.Int(8, 273, log=True),
    "fast": bool,
    "delta": bool,
    "distance": ic.When(ic.Int(1, 16), delta=True),
}


def size(s):
    options = {name: s[name] for name in ("lc", "lp", "pb", "nice_len")}
    options |= {"id": lzma.FILTER_LZMA2, "mf": FINDERS[s["finder"]], "dict_size": 2**18}
    options["mode"] = lzma.MODE_FAST if s["fast"] else lzma.MODE_NORMAL
    first = [{"id": lzma.FILTER_DELTA, "dist": s["distance"]}] if s["delta"] else []
    return len(lzma.compress(data, filters=[*first, options]))


result = ic.minimize(size, space, constraint=lambda s: s["lc"] + s["lp"] - 4, max_evals=50, seed=1)
saved = 1 - result.fun / len(lzma.compress(data))
print(result)
print(f"{abs(saved):.1%} {'smaller' if saved > 0 else 'larger'} than the default")
print({name: round(share, 2) for name, share in result.importances.items()})
