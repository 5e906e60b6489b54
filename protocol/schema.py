"""The wire's types, listed for the C# and TypeScript generators."""

from collections.abc import Iterator

from msgspec import inspect

from python_backend.core.frame import Frame
from python_backend.link.messages import FromBackend, FromClient


def plain(kind: inspect.Type) -> inspect.Type:
    """Return the type without the wrapper that a title or description puts round it."""
    return kind.type if isinstance(kind, inspect.Metadata) else kind


def members(kind: inspect.Type) -> list[inspect.Type]:
    """Return what a value may be, None aside: a union's members, or the type alone."""
    kind = plain(kind)
    choices = kind.types if isinstance(kind, inspect.UnionType) else (kind,)
    return [plain(choice) for choice in choices if not isinstance(choice, inspect.NoneType)]


def nullable(kind: inspect.Type) -> bool:
    kind = plain(kind)
    return isinstance(kind, inspect.UnionType) and kind.includes_none


def parts(kind: inspect.Type) -> list[inspect.Type]:
    """Return the types directly inside this one."""
    match plain(kind):
        case inspect.StructType(fields=fields):
            return [field.type for field in fields]
        case inspect.UnionType(types=types) | inspect.TupleType(item_types=types):
            return list(types)
        case inspect.CollectionType(item_type=item):
            return [item]
        case inspect.DictType(key_type=key, value_type=value):
            return [key, value]
    return []


def reachable(kind: inspect.Type) -> Iterator[inspect.Type]:
    """Yield everything inside the type, innermost first, and then the type."""
    for part in parts(kind):
        yield from reachable(part)
    yield plain(kind)


def structs(*roots: object) -> list[inspect.StructType]:
    """Return each struct in the roots once, after those it holds. By default: the whole wire."""
    found = {
        kind.cls: kind
        for root in roots or (Frame, FromBackend, FromClient)
        for kind in reachable(inspect.type_info(root))
        if isinstance(kind, inspect.StructType)
    }
    return list(found.values())
