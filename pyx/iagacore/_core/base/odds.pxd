# How often a kind of guess has come true lately.

cdef struct Odds:
    double hits, tries


cdef inline bint worth_trying(Odds* odds, double payoff) noexcept:
    """Whether a hit, which saves `payoff` evaluations, comes often enough. Doubt fades."""
    if (odds.hits + 1) * payoff > odds.tries + 2:
        return True
    odds.tries -= 0.02
    return False


cdef inline void tally(Odds* odds, bint hit) noexcept:
    odds.hits, odds.tries = 0.99 * odds.hits + hit, 0.99 * odds.tries + 1
