import sys

from . import commands, growth, labels, values  # noqa: F401
from .harness import BENCHMARKS, row

wanted = sys.argv[1:] or [""]
print("| Work | exactclass | Peer | Speed ratio | Target |\n|---|---|---|---|---|")
for name, prepare in BENCHMARKS.items():
    if any(word.lower() in name.lower() for word in wanted):
        print(row(name, prepare()), flush=True)
if wanted == [""] or "growth" in wanted:
    growth.report()
