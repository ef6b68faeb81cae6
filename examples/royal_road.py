"""IAGA+ on the hardest problem of its paper: 16 blocks of 16 bits, each all or nothing."""

import iagacore as ic

road = ic.problems.RoyalRoad(16, 16, seed=1)
shown = -1.0


def show(result: ic.Result) -> None:
    global shown
    if result.fun > shown:
        shown, solved = result.fun, (result.x == road.target).reshape(16, 16).all(axis=1)
        print(f"generation {result.nit:4}  {' '.join('#' if done else '.' for done in solved)}")


result = ic.maximize(road, method="iaga+", seed=1, callback=show)
print(f"{result.message} after {result.nit} generations; the paper's mean is 2537")
