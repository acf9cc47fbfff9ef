"""A Griffe extension for the API page, which mkdocs.yml names.

Where a docstring describes several parameters at once, as in "run, skip", Griffe gives them all the default and the
type of the first. This gives each its own, from the signature.
"""

from typing import Any

from griffe import Class, DocstringSectionParameters, Extension, Function, Object


class OwnDefaults(Extension):
    def on_object(self, *, obj: Object, **_: Any) -> None:
        if not isinstance(obj, Function | Class) or not obj.docstring:
            return
        signature = {each.name: each for each in obj.parameters}
        for section in obj.docstring.parsed:
            if isinstance(section, DocstringSectionParameters):
                for described in (each for each in section.value if each.name in signature):
                    own = signature[described.name]
                    described.default = own.default
                    # A type that the docstring spells out in words is kept.
                    if any(described.annotation is each.annotation for each in signature.values()):
                        described.annotation = own.annotation
