"""Whether a ball holds a value, and balls to try that on."""

from fractions import Fraction

import numpy as np
from flint import ctx

from exactclass.engine.balls import FLOAT, FloatBall, enclose
from exactclass.engine.balls.expansion import Expansion
from exactclass.engine.balls.long_ball import LongBall
from exactclass.engine.refinement import Scaled
from exactclass.exact.rational import Rational
from tests import oracle
from tests.generators import pick
from tests.oracle import fractions

# One float; two, three and six floats; and long integers.
PRECISIONS = [FLOAT, 72, 150, 300, 500]

MIDPOINTS = [
    lambda rng, shape: rng.uniform(-4, 4, shape),
    lambda rng, shape: rng.uniform(0.999, 1, shape),
    lambda rng, shape: rng.integers(-2, 3, shape) * 1.0,
    lambda rng, shape: rng.uniform(-1, 1, shape) * 2.0 ** rng.integers(-60, 60, shape),
    lambda rng, shape: rng.uniform(-1, 1, shape) * 2.0 ** rng.integers(-1074, 1024, shape),
    lambda rng, shape: rng.uniform(-1, 1, shape) * 2.0 ** rng.integers(-1074, -900),
    lambda rng, shape: rng.uniform(-1, 1, shape) * 2.0 ** rng.integers(-560, -430),
    lambda rng, shape: rng.uniform(-1, 1, shape) * 2.0 ** rng.integers(990, 1024),
    lambda rng, shape: rng.uniform(-900, 720, shape),
    lambda rng, shape: rng.random(shape) + 1.7e9,
]
RELATIVE_RADII = [0, 0, 0, 2.0**-290, 2.0**-140, 2.0**-70, 2.0**-50, 2.0**-9, 0.4, 0.99]


def operand(rng, bits, shape):
    """Draw a ball, and a point on its surface."""
    mid = pick(rng, MIDPOINTS[:1] * 3 + MIDPOINTS)(rng, shape)
    radius = abs(mid) * pick(rng, RELATIVE_RADII) * pick(rng, [1, rng.integers(2, size=shape)])
    if bits == FLOAT:
        ball = FloatBall.within(mid, radius)
    elif isinstance(enclose(0, bits), LongBall):
        ball = LongBall(Rational.of(mid).fixed(bits), Rational.of(radius).fixed(bits), bits)
    else:
        later = [
            [mid * 2.0 ** (-54 * i) * rng.uniform(-1, 1, shape)] for i in range(1, rng.integers(1, bits // 50 + 2))
        ]
        ball = Expansion.gathered([[mid], *later], radius, bits)
    centre, reach, _ = mid_and_radius(ball)
    return ball, centre + reach * pick(rng, [np.sign(mid), -np.sign(mid), rng.choice([-1, 1], shape)]).astype(int)


def mid_and_radius(ball):
    """Give exact midpoints and radii, and mark the balls that claim anything."""
    if isinstance(ball, Scaled):
        mid, radius, known = mid_and_radius(ball.ball)
        return mid * powers_of_two(ball.exponent), radius * powers_of_two(ball.exponent), known
    if isinstance(ball, LongBall):
        unit = Fraction(1, 2**ball.bits)
        return ball.mid * unit, ball.radius * unit, np.ones(ball.shape, dtype=bool)
    known = np.logical_and.reduce([np.isfinite(part) for part in ball.parts()])
    *terms, radius = (fractions(np.where(known, part, 0)) for part in ball.parts())
    return sum(terms[1:], terms[0]), radius, known


def powers_of_two(exponents):
    return np.frompyfunc(lambda exponent: Fraction(2) ** int(exponent), 1, 1)(exponents)


def holds(ball, exact):
    mid, radius, known = mid_and_radius(ball)
    return mid.shape == exact.shape and (abs(mid - exact) <= radius)[known].all()


def holds_function(ball, exact, function):
    """Tell whether a ball holds a function, which FLINT works out, of each exact entry."""
    mid, radius, known = mid_and_radius(ball)
    with ctx.workprec(3000):
        return not any(
            abs(function(oracle.ball(x)) - oracle.ball(centre)) > oracle.ball(reach)
            for x, centre, reach in zip(np.reshape(exact, mid.shape)[known], mid[known], radius[known], strict=True)
        )


def is_within(ball, bits, of=1):
    """An unknown ball holds everything, so a test of `holds` needs this beside it."""
    _, radius, known = mid_and_radius(ball)
    return known.all() and (radius <= of * Fraction(2) ** -bits).all()


def vectors_hold(vectors, exact):
    """Tell whether each row of floats is within its radius of the exact row, and no longer than its length."""
    known = np.isfinite(vectors.extent.radius)
    mid, extent = fractions(vectors.mid[known].astype(float)), vectors.extent[known]
    are_near = ((mid - exact[known]) ** 2).sum(axis=1) <= fractions(extent.radius) ** 2
    return are_near.all() and ((mid**2).sum(axis=1) <= fractions(extent.length) ** 2).all()
