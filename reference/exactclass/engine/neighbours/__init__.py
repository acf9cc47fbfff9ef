"""The k nearest rows, and their vote.

| Step | Modules |
|---|---|
| Merge the copies of a row | `distinct` |
| Filter: discard far rows, and bound the distances of the rest | `scan`, or for few features `tree` |
| Find exactly which candidates are among the k nearest | `index`, with `ranking` |
| Put those in order, or count their votes | `listing`; `voting`, with `votes` |

Both filters work on the float points of `embeddings`, and `margins` has every bound by which they discard a row.
`measures` gives the distance of a pair at any precision, and lists what the engine knows of each metric.
"""
