# Machine words, intrinsics and the clock.
from cpython.exc cimport PyErr_CheckSignals
from libc.stdint cimport uint8_t, uint64_t

ctypedef uint64_t word

cdef extern from "intrinsics.h" nogil:
    ctypedef uint64_t lanes "ic_lanes"  # LANE_WORDS words, operated on side by side
    ctypedef void dispatched "IC_DISPATCHED"  # void, with vector twins chosen at load time
    const int LANE_WORDS "IC_LANE_WORDS"
    int popcount "ic_popcount"(word x)
    int lowest_bit "ic_lowest_bit"(word x)
    word multiply_high "ic_multiply_high"(word a, word b)
    void prefetch "ic_prefetch"(const void* address)
    word gather_bit "ic_gather_bit"(const uint8_t* sixteen, int bit)
    word gather_any "ic_gather_any"(const uint8_t* sixteen)
    double seconds "ic_seconds"()


cdef inline int check_signals() except -1 with gil:
    return PyErr_CheckSignals()


cdef inline int poll(double* due) except -1 nogil:
    """Let Ctrl-C into a long step. Taking the GIL is dear beside a busy thread, so do it rarely."""
    cdef double now = seconds()
    if 0 < due[0] < now:
        check_signals()
    if due[0] < now:
        due[0] = now + 0.05
    return 0
