"""The adjugate and the determinant of a symmetric integer matrix A, by elimination modulo many primes.

Nothing is left to chance: the product of the primes is over twice a proved bound on every result.

Let K be a leading block of A that is positive definite, and H the product of A's diagonal entries that
are positive. By Hadamard's inequality no principal minor of K exceeds H. These minors make up the diagonal
of adj K, which is positive definite too, so none of its entries exceeds H in size. With s a bound on the sum
of the sizes in a column v, the entries of (adj K)v are then at most Hs, and vᵀ(adj K)v is at most Hs².
The next leading minor is a·det K − vᵀ(adj K)v for a column (v, a) of A, so its size is at most Hs² too.
That covers every leading minor up to the first that is not positive.
"""

from collections import Counter
from collections.abc import Iterator
from itertools import accumulate

import numpy as np

from ..errors import LimitError
from ..progress import steps
from . import residues
from .digits import Digits, bit_length
from .ieee import quietly
from .number import Array
from .residues import PRIME_BITS, reduced

_WORKING_ENTRIES = 2**22
# Each prime takes time in proportion to p³, and gives a fixed number of bits.
_MOST_WORK = 3 * 10**13


class Indefinite(ArithmeticError):
    """A symmetric matrix has a negative eigenvalue.

    If it has full rank, that is so just when a leading minor is not positive (Sylvester's criterion).
    """


class _Eliminations:
    """A = LDLᵀ and some columns V, modulo each of a few primes. The first axis of each array is for those.

    `rows` is (DLᵀ, L⁻¹V) on and above the diagonal, and `inverses` is the diagonal of D⁻¹. A prime is not
    `usable` if it divides a leading minor; its `minors` are 0 from that one on.
    """

    @quietly
    def __init__(self, rows: Array, primes: Array) -> None:
        self.rows, self.primes, self.size = rows, primes[:, None, None], rows.shape[1]
        self.inverses = np.empty((len(primes), self.size, 1))
        self._eliminate(0, self.size)
        pivots = np.diagonal(rows, axis1=1, axis2=2).T
        minors = accumulate(pivots, lambda minor, pivot: reduced(minor * pivot, primes), initial=np.ones(len(primes)))
        self.minors = np.array(list(minors)).T[:, :, None]
        self.usable = self.minors[:, -1, 0] != 0

    def _eliminate(self, start: int, stop: int) -> None:
        """Finish these rows, from which all earlier ones were subtracted. Working by halves makes long products.

        A row is reduced only when it is finished. Until then it takes up one product for each row above it.
        """
        rows, middle = self.rows, (start + stop) // 2
        if middle == start:
            rows[:, start, start:] = reduced(rows[:, start, start:], self.primes[:, 0])
            self.inverses[:, start, 0] = residues.inverses(rows[:, start, start], self.primes[:, 0, 0])
            return
        self._eliminate(start, middle)
        multipliers = reduced(rows[:, start:middle, middle:stop] * self.inverses[:, start:middle], self.primes)
        rows[:, middle:stop, middle:] -= multipliers.mT @ rows[:, start:middle, middle:]
        self._eliminate(middle, stop)

    @quietly
    def adjugate_times(self) -> Array:
        solution = self.rows[:, :, self.size :].copy()
        for k in reversed(range(self.size)):
            rest = solution[:, k, None] - self.rows[:, k, None, k + 1 : self.size] @ solution[:, k + 1 :]
            solution[:, k, None] = reduced(reduced(rest, self.primes) * self.inverses[:, k, None], self.primes)
        return reduced(solution * self.minors[:, -1:], self.primes)


class Multimodular:
    """A symmetric integer matrix of full rank. Unless it is positive definite, its methods raise `Indefinite`.

    The eliminations are too many to keep, so each solve repeats them. The first finds the determinant on the way.
    """

    def __init__(self, matrix: Array) -> None:
        self._matrix, self._size = matrix, len(matrix)
        self._determinant = 0

    def determinant(self) -> int:
        if not self._determinant:
            self.adjugate_times(self._matrix[:, :0])
        return self._determinant

    def adjugate_times(self, columns: Array) -> Array:
        """Multiply by det(A)·A⁻¹."""
        moduli, minors, results = [], [], []
        for batch in self._batches(columns):
            moduli.append(batch.primes[batch.usable, 0, 0])
            minors.append(batch.minors[batch.usable, :, 0])
            # A float32 holds a residue, in half the memory.
            results.append(batch.adjugate_times()[batch.usable].astype(np.float32))
        primes = np.concatenate(moduli)
        if not self._determinant:
            exact_minors = residues.combined(np.concatenate(minors), primes)
            if (exact_minors <= 0).any():
                raise Indefinite
            self._determinant = exact_minors[-1]
        return residues.combined(np.concatenate(results), primes)

    def _batches(self, columns: Array) -> Iterator[_Eliminations]:
        """Eliminate until the product of the usable primes is large enough."""
        missing = needed = self._result_bits(columns) // PRIME_BITS + 1
        digits = np.array(Digits.of_integers(np.hstack([self._matrix, columns])).parts())
        at_once = _WORKING_ENTRIES // (digits[0].size + len(digits)) + 1
        unused, first_zeros = residues.primes(), Counter[int]()
        while missing:
            if missing > len(unused):
                raise LimitError("this needs an exact solve, but nearly all primes of 22 bits divide a leading minor")
            chosen, unused = np.split(unused, [missing])
            for start in steps(range(0, len(chosen), at_once), "Exact elimination"):
                primes = chosen[start : start + at_once]
                batch = _Eliminations(residues.of_digits(digits, primes), primes)
                yield batch
                missing -= int(batch.usable.sum())
                first_zeros.update((batch.minors[~batch.usable, :, 0] == 0).argmax(axis=1).tolist())
            # If so many primes divide one minor, then it is 0, or else an earlier one is not positive.
            if max(first_zeros.values(), default=0) >= needed:
                raise Indefinite

    def _result_bits(self, columns: Array) -> int:
        """Bound 2Hs² by a power of two, for A's columns and these. Refuse if that is too much work."""
        diagonal_bits = sum(map(int.bit_length, np.diagonal(self._matrix).tolist()))
        sum_bits = max(map(bit_length, (self._matrix, columns))) + self._size.bit_length()
        bits = 1 + diagonal_bits + 2 * sum_bits
        if self._size > residues.MOST_TERMS or bits > residues.MOST_BITS or self._size**3 * bits > _MOST_WORK:
            raise LimitError(
                f"this needs an exact solve with {self._size} columns and results of {bits} bits. The limits are "
                f"{residues.MOST_TERMS} columns, {residues.MOST_BITS} bits, and columns³ × bits ≤ {_MOST_WORK:.0e}"
            )
        return bits
