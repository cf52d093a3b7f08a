"""Store, Retrieve and Delete."""

from collections.abc import Iterable
from itertools import islice

from aro.diagnostics import AroError
from aro.effects import id_key, record_key
from aro.program import is_repository
from aro.registry import Registry
from aro.runtime.call import Call
from aro.runtime.operators import as_number, equal
from aro.values import Value, describe, field, listed, plain, text

registry = Registry()

_STORED = "Store [{ id: 1, price: 4 }, { id: 2, price: 9 }] into the <book-repository>.\n"


@registry.verb(
    "Store",
    aliases=("Save", "Persist"),
    prepositions=("into", "to"),
    result="keeps",
    target="repository",
    also_binds=("new-entry",),
    uses=("store",),
    example='Store { title: "Tides" } into the <book-repository>.',
)
def store(_: None, call: Call) -> None:
    """Keeps a record, or each item of a list. One with an `id` replaces its namesake, scalars form a set,
    and null is skipped.
    """
    frame, repository = call.frame, call.site.target
    if call.qualifier and not frame.knows(call.name):
        value = frame.variables[call.name] = call.variable(call.qualifier)
    else:
        value = call.subject
    records = [record for record in listed(value) if record is not None]
    if "new-entry" in frame.run.facts.names:
        held = frame.work.repositories()
        keys = map(record_key, records)
        frame.variables["new-entry"] = int(any(not (key and held.find(repository, key)) for key in keys))
    for record in records:
        frame.work.store(repository, record)


@registry.verb(
    "Retrieve",
    aliases=("Fetch", "Load", "Find"),
    target="repository",
    allows=("where",),
    uses=("read",),
    example=_STORED + "Retrieve the <cheap> from the <book-repository> where <price> < 5.",
)
def retrieve(_: None, call: Call) -> Value:
    """A list of a repository's records. `where <id> is X`, `: first` and `: last` give the record itself."""
    wanted = call.site.target_qualifier
    found = (record for _, record in _selected(call, backwards=wanted == "last"))
    if wanted not in (None, "first", "last"):
        return field(list(found), wanted)
    single = bool(wanted or call.site.wanted_id)
    if records := list(islice(found, 1 if single else None)):
        return records[0] if single else records
    return None if call.site.action.default else "" if wanted else []


@registry.verb(
    "Delete",
    aliases=("Remove", "Destroy"),
    prepositions=("from", "for"),
    result="rebinds",
    allows=("where",),
    uses=("delete",),
    example=_STORED + "Delete the <dear> from the <book-repository> where <price> > 5.",
)
def delete(value: Value, call: Call) -> Value:
    """Removes a repository's records and gives them: all, without `where`. From an object, gives a copy
    without the field that the qualifier or the name says.
    """
    if is_repository(call.site.target):
        found = list(_selected(call))
        call.frame.work.repositories().delete(position for position, _ in found)
        return [record for _, record in found]
    key = call.qualifier or call.name
    if type(value := plain(value)) is dict:
        return {name: item for name, item in value.items() if name != key}
    if type(value) is list and call.site.where:
        return [item for item in value if not call.selects(item)]
    if type(value) is list and key in ("first", "last"):
        return value[1:] if key == "first" else value[:-1]
    raise AroError(
        f"cannot delete `{key}` from {describe(value)}", "From a list, delete `first`, `last` or `where`."
    )


def _selected(call: Call, *, backwards: bool = False) -> Iterable[tuple[int, Value]]:
    held, name = call.frame.work.repositories(), call.site.target
    if call.site.wanted_id:
        wanted = call.site.wanted_id(call.frame)
        # As everywhere, 7 equals "7"; but an id of the very same type comes first.
        twin = as_number(wanted) if type(wanted) is str else text(wanted)
        found = held.find(name, id_key(wanted)) or held.find(name, id_key(twin))
        return [(position, record) for position, record in found if equal(record["id"], wanted)]
    return (found for found in held.scan(name, backwards=backwards) if call.selects(found[1]))
