"""What the kernel cannot state: the rules of `spec` and of the engine, and formulas that compare or take entries apart.

The claims are written in the terms of `definitions`, which share no code with the rules.
"""

from ..entry import entries_in
from ..solver.proposition import Proposition
from . import covariances, engine, gaussians, metrics, nearest

PROPOSITIONS = entries_in([gaussians, metrics, nearest, covariances, engine], Proposition)
