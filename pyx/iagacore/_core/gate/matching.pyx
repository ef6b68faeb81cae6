"""Finding the strings that `tell` is given among those that wait for a value."""
from iagacore._core.base.bits cimport pack, same_row
from iagacore._core.base.cpu cimport word
from iagacore._core.base.memory cimport address
from iagacore._core.gate.gate cimport WAITING


cdef list match(Gate gate, Py_ssize_t n_offered, candidates):
    """Their places among the batch's first `n_offered` rows. They may come in any order."""
    packed = pack(candidates, gate.n_bits, "candidates")
    cdef const word* rows = <word*>address(packed)
    cdef Py_ssize_t k, n_words = gate.batch.n_words, i = gate.n_counted
    cdef list found = []
    for k in range(len(packed)):  # the usual case: they come back as they went out
        while i < n_offered and gate.tickets[i].state != WAITING:
            i += 1
        if i >= n_offered:
            break
        if not same_row(gate.batch.row(i), rows + k * n_words, n_words):
            break
        found.append(i)
        i += 1
    else:
        return found
    waiting, found = {}, []
    for i in range(n_offered - 1, gate.n_counted - 1, -1):
        if gate.tickets[i].state == WAITING:
            waiting.setdefault(gate.batch.bytes_of(i), []).append(i)
    for k in range(len(packed)):
        places = waiting.get((<char*>(rows + k * n_words))[:8 * n_words])
        if not places:
            raise ValueError(
                f"row {k} of the candidates is not waiting for a value: "
                "tell takes rows that ask returned, unchanged, and each of them once"
            )
        found.append(places.pop())
    return found
