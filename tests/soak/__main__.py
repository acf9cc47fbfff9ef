"""Run `python -m tests.soak [SEED]`. Any disagreement or hang is printed, and gives status 1."""

import faulthandler
import sys
import time
import traceback
from collections import Counter
from concurrent.futures import ProcessPoolExecutor

import numpy as np

from tests.soak.scenarios import SCENARIOS

QUERIES_IN_A_ROUND = 520
SECONDS_OF_A_HANG = 120


def one_round(scenario, seed):
    faulthandler.dump_traceback_later(SECONDS_OF_A_HANG, exit=True)
    try:
        return scenario(np.random.default_rng(seed), QUERIES_IN_A_ROUND)
    except Exception:
        print(f"{scenario.__name__}(default_rng({seed}), {QUERIES_IN_A_ROUND}): {traceback.format_exc()}", flush=True)
        return Counter(disagreements=1)
    finally:
        faulthandler.cancel_dump_traceback_later()


if __name__ == "__main__":
    seed, total, started = int(sys.argv[1]) if sys.argv[1:] else 0, Counter(disagreements=0), time.monotonic()
    with ProcessPoolExecutor() as pool:
        for index, (scenario, count) in enumerate(SCENARIOS.items()):
            counts = sum(pool.map(one_round, [scenario] * count, ([seed, index, n] for n in range(count))), Counter())
            print(
                f"{scenario.__name__:12}", ", ".join(f"{n:,} {what}" for what, n in sorted(counts.items())), flush=True
            )
            total.update(counts)
    print(f"In {time.monotonic() - started:.0f} s:", ", ".join(f"{n:,} {what}" for what, n in sorted(total.items())))
    sys.exit(total["disagreements"] > 0)
