"""Group failures into findings, and say of each only what the runs show.

`conditions` finds by experiment what a failure depends on. `relations` looks for a simple map from the right answers to
theirs, and `mistakes` tries the textbook ones. Both leave it to `judging` to say whether answers match.
"""

from .causes import Cause, Remedy, causes

__all__ = ["Cause", "Remedy", "causes"]
