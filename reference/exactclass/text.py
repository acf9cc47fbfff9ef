"""Users' text stays text wherever it is shown."""


def printable(text: str) -> str:
    """Spell out control characters."""
    return (
        text
        if text.isprintable()
        else "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)
    )
