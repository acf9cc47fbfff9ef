"""The tables of error bounds. A status comes from running the proofs as the site is built."""

from collections import Counter
from html import escape

from exactclass_proofs.bounds.inventory import STATUSES, Listed, inventory

from .tables import table


def _row(listed: Listed) -> tuple[str, str, str, str]:
    modules = (getattr(each, "__module__", each.__name__).removeprefix("exactclass.") for each in listed.code)
    place = f"<br><small>{', '.join(dict.fromkeys(modules))}</small>"
    evidence = [f'<a href="proofs.html#index-{each.name}">{each.name}</a>: {each.scope}' for each in listed.proofs]
    evidence += [f"<code>{test.replace('::', '</code> <code>')}</code>" for test in listed.tests]
    rests_on = [escape(each.title) for each in listed.rests_on]
    rests_on += [f"<small>Lemmas: {', '.join(listed.lemmas)}</small>"] * bool(listed.lemmas)
    return escape(listed.title) + place, listed.status.capitalize(), "<br>".join(evidence), "<br>".join(rests_on)


def tables() -> tuple[str, dict[str, str]]:
    """Give a sentence that counts the bounds, and a table for each heading of the list."""
    groups = inventory()
    counts = Counter(listed.status for listing in groups.values() for listed in listing)
    tested, on_tests, on_lemmas, proved = (counts[status] for status in STATUSES)
    return (
        f"Of these {counts.total()}, {proved} are proved and {tested} are only tested. "
        f"The other {on_tests + on_lemmas} have a proof that rests on something unproved.",
        {heading: table(["Bound", "Status", "By", "Rests on"], map(_row, rows)) for heading, rows in groups.items()},
    )
