"""Store, Retrieve, Attach, Delete and Configure, and the observers that they notify."""

from collections.abc import Awaitable, Iterable
from datetime import UTC, datetime
from itertools import islice

from aro.actions.compute import base_of
from aro.actions.data import update
from aro.actions.lists import items_of
from aro.effects import id_key, record_key
from aro.errors import AroError, suggest
from aro.program import is_repository, is_type_name
from aro.registry import Registry
from aro.runtime.call import Call
from aro.runtime.frame import Repository
from aro.runtime.operators import equal
from aro.shapes import DURATION, TEXT, Option, Options, whole
from aro.syntax.nodes import Expression, Reference
from aro.values import (
    Value,
    describe,
    field,
    from_json,
    has_field,
    listed,
    plain,
    text,
    to_json,
    to_sorted_json,
)
from aro.values.abridged import ENDS, SIZES
from aro.values.numerals import as_number

registry = Registry()

_STORED = "Store [{ id: 1, price: 4 }, { id: 2, price: 9 }] into the <book-repository>.\n"
_LIST_AND_DETAILS = """\
(Shop: Crawler) {
    Crawl the <Listing> from "https://practice.test/books/" with { max-pages: 3 }.
}

(Read the list: Listing Handler) {
    Parse the <books: records> from the <response> with { each: ".book", fields: { url: "a@href | url" } }.
    Store the <books> into the <book-repository>.
    for each <book> in <books> { Follow the <Detail> from <book: url>. }
}

(Read each book: Detail Handler) {
    Parse the <details: record> from the <response> with { stock: ".stock" }.
    Attach the <details> to the <book-repository>.
}"""
_LIMITS = {"maxSize": whole(1), "ttl": DURATION}

Notice = tuple[str, str, dict[str, Value]]  # the role and subject of its listeners, and their `<event>`


def _is_repository(node: Expression) -> bool:
    return type(node) is Reference and is_repository(node.name)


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
def store(_: None, call: Call) -> Awaitable[None] | None:
    """Stores a record, or each item of a list, and waits for the repository's observers. A record with an
    `id` replaces the one with the same `id`. A text or a number is stored only once, and null is skipped."""
    site, frame, run, name = call.site, call.frame, call.run, call.site.target
    value = _qualified(site.qualifier, call) if site.qualifier else site.subject(frame)
    # Handlers that read <new-entry> are exclusive.
    tells_new = frame.work.exclusive and "new-entry" in run.analysis.names
    if not (tells_new or name in run.limits or run.program.playing("Observer", name)):
        for record in listed(value):
            if record is not None:
                frame.work.store(name, record)
        return None
    # No await until all records are stored, so two parallel iterations cannot both see one as new.
    repository = Repository(name, frame)
    changes = [change for record in listed(value) if (change := _put(repository, record, call))]
    repository.held()  # a record's age counts from now
    frame.variables["new-entry"] = int(any(change["changeType"] == "created" for change in changes))
    return _notify([("Observer", name, change) for change in changes] + _evict(repository, call), call)


def _qualified(qualifier: str, call: Call) -> Value:
    """`<copy: value>` binds a new name, and `<book: Book>` only names a type."""
    frame = call.frame
    if not frame.knows(call.name):
        value = frame.variables[call.name] = call.variable(qualifier)
        return value
    if is_type_name(qualifier) and not has_field(value := frame.lookup(call.name), qualifier):
        return value
    return call.subject


def _put(repository: Repository, record: Value, call: Call) -> dict[str, Value] | None:
    if record is None:
        return None
    record, key = from_json(to_json(record)), record_key(record)
    olds = [old for _, old in repository.held().find(repository.name, key)] if key else []
    call.frame.work.store(repository.name, record)
    if olds and to_sorted_json(olds[0]) == to_sorted_json(record):
        return None
    if olds:
        return _change(repository.name, "updated", newValue=record, oldValue=olds[0])
    return _change(repository.name, "created", newValue=record)


def _evict(repository: Repository, call: Call) -> list[Notice]:
    name = repository.name
    most = call.run.limits.get(name, {}).get("maxSize")
    if not most or repository.count <= most:
        return []
    oldest = list(islice(repository.held().scan(name), repository.count - most))
    repository.held().delete(position for position, _ in oldest)
    event = {"repositoryName": name, "reason": "maxSize", "timestamp": datetime.now(UTC)}
    return [("Handler", f"{name} Evicted", {"evictedItem": record, **event}) for _, record in oldest]


def _change(name: str, kind: str, **values: Value) -> dict[str, Value]:
    record = next(iter(values.values()), None)
    identity = {"entityId": record["id"]} if type(record) is dict and "id" in record else {}
    return {"repositoryName": name, "changeType": kind, "timestamp": datetime.now(UTC), **identity, **values}


async def _notify(notices: list[Notice], call: Call, result: Value = None) -> Value:
    for part, subject, event in notices:
        await call.run.interpreter.announce(part, subject, event, call.frame)
    return result


@registry.verb(
    "Retrieve",
    aliases=("Fetch", "Load", "Find"),
    target="repository",
    allows=("where",),
    uses=("read",),
    example=_STORED + "Retrieve the <cheap> from the <book-repository> where <price> < 5.",
)
def retrieve(_: None, call: Call) -> Value:
    """A list of a repository's records. `where <id> is X`, `: first` and `: last` give the record itself.
    `: changes` gives what differs from the last complete run, as `aro diff` does.
    """
    if "changes" in (call.qualifier, call.site.target_qualifier):
        return _changes(call)
    wanted = _wanted(call)
    site = call.site
    if not (wanted or site.where or site.action.default) and call.binds_lazily(
        call.run.analysis.only_measured
    ):
        return Repository(site.target, call.frame).abridged()
    if wanted in SIZES and not site.where:
        return Repository(site.target, call.frame).count
    found = (record for _, record in _selected(call, backwards=wanted == "last"))
    if wanted and wanted not in ENDS:
        return field(list(found), wanted)
    single = bool(wanted or call.site.wanted_id)
    if records := list(islice(found, 1 if single else None)):
        return records[0] if single else records
    return None if call.site.action.default else "" if wanted else []


def _changes(call: Call) -> list[Value]:
    from aro.store.info import Verdict
    from aro.store.verdict import changes_since, judge

    run, name = call.run, call.site.target
    if call.frame.work.in_page or (run.analysis.crawls and not run.state.phase):
        raise AroError(
            "the changes are known only once the Crawl has ended", "Retrieve them after the Crawl."
        )
    Repository(name, call.frame).held()
    run.save_selectors()
    so_far = judge(run.state, accept=run.flags.get("accept", False), midway=True)
    suspect = so_far.verdict is Verdict.SUSPECT
    found = changes_since(run.state, run.state.diff_base, name, exhaustive=so_far.exhaustive, suspect=suspect)
    return [change for change in found if call.selects(change)]


@registry.verb(
    "Attach",
    prepositions=("to",),
    result="reads",
    target="repository",
    takes=Options({"by": Option(TEXT, "The records' field that holds the link. The default is `url`.")}),
    uses=("attach",),
    example=_LIST_AND_DETAILS,
)
def attach(_: None, call: Call) -> None:
    """In a handler, merges an object's fields into every record that links to the page, even by way of a
    redirect. The records change when the Crawl ends, and keep their order. A null replaces no value."""
    work, fields = call.frame.work, plain(call.subject)
    if not work.in_page:
        raise AroError(
            "Attach works only while a Crawl runs", "Use it in the handler of a record's own page."
        )
    if type(fields) is not dict:
        raise AroError(f"Attach needs an object, not {describe(fields)}", "As in: { stock: 3 }")
    if "id" in fields:
        raise AroError("Attach cannot change a record's `id`", "Give the field another name.")
    if qualifier := call.site.target_qualifier:
        raise AroError(
            f"Attach does not take `: {qualifier}`", "It adds to the records that link to the page."
        )
    work.effects.attachments += ((call.site.target, call.argument.get("by", "url"), to_json(fields)),)


def keep_aliases(links: list[str], followed: list[str], call: Call) -> None:
    """What a record's link does not tell of where Follow went: the page's base, and an added query."""
    page, aliases = call.frame.lookup("#page"), call.frame.work.effects.aliases
    if not (aliases or isinstance(page, str)) and (base := base_of(page)) != page.url:
        aliases.append(("", page.url, base))
    aliases += ((call.name, link, url) for link, url in zip(links, followed, strict=True) if link != url)


async def merge_attachments(call: Call) -> None:
    """As work of the entry set after its Crawl, so that a resume or a retry takes it back."""
    run, state = call.run, call.run.state
    if "attach" not in run.analysis.uses:
        return
    crawl = state.phase - 1
    call.frame.work.repositories()
    notices = [
        ("Observer", name, _change(name, "updated", newValue=new, oldValue=old))
        for name, old, new in state.attachments.merge(crawl, run.client.placeholders.conceal_all)
        if run.program.playing("Observer", name)
    ]
    for name in state.attachments.unused(crawl):
        call.note(f"pages whose Attach found no record in <{name}> that links to them")
    for name in state.attachments.clashes:
        call.note(f"records in <{name}> to which several pages attached one field (only one value is kept)")
    await _notify(notices, call)
    if not state.replaying:
        call.frame.work.keep_so_far()


@registry.verb(
    "Delete",
    aliases=("Remove", "Destroy"),
    prepositions=("from", "for"),
    result="rebinds",
    allows=("where",),
    uses=("delete",),
    uses_of=lambda action: ("delete", "read") if _is_repository(action.object) else (),
    example=_STORED + "Delete the <dear> from the <book-repository> where <price> > 5.",
)
def delete(value: Value, call: Call) -> Value:
    """Deletes a repository's records and gives them: all of them, or those chosen by `where`, `: first` or `:
    last`. For an object, it gives a copy without the field named by the qualifier or the result. For a list,
    it gives a copy without the items chosen by `first`, `last` or `where`."""
    if is_repository(call.site.target):
        return _delete_records(call)
    key, value = call.qualifier or call.name, plain(value)
    if call.site.where:
        return [item for item in items_of(value) if not call.selects(item)]
    if type(value) is dict:
        return {name: item for name, item in value.items() if name != key}
    if type(value) is list and key in ENDS:
        return value[1:] if key == "first" else value[:-1]
    hint = "From a list, delete `first`, `last` or `where`."
    raise AroError(f"cannot delete `{key}` from {describe(value)}", hint)


def _delete_records(call: Call) -> Value:
    name, wanted = call.site.target, _wanted(call)
    if wanted and wanted not in ENDS:
        hint = "Say which records with `where`, `: first` or `: last`."
        raise AroError(f"cannot delete `{wanted}` from a repository", hint)
    found = list(islice(_selected(call, backwards=wanted == "last"), 1 if wanted else None))
    call.frame.work.repositories().delete(position for position, _ in found)
    records = [record for _, record in found]
    if not records or not call.run.program.playing("Observer", name):
        return records
    each = [{"oldValue": record} for record in records] if call.site.where or wanted else [{}]
    return _notify([("Observer", name, _change(name, "deleted", **old)) for old in each], call, records)


def _wanted(call: Call) -> str | None:
    """The repository's qualifier, or the result's if that is `first` or `last`."""
    return call.site.target_qualifier or (call.qualifier if call.qualifier in ENDS else None)


def _selected(call: Call, *, backwards: bool = False) -> Iterable[tuple[int, Value]]:
    name = call.site.target
    held = Repository(name, call.frame).held()
    if call.site.wanted_id:
        wanted = call.site.wanted_id(call.frame)
        # As everywhere, 7 equals "7"; but an id of the very same type comes first.
        found = held.find(name, id_key(wanted))
        found = found or held.find(name, id_key(as_number(wanted) if type(wanted) is str else text(wanted)))
        return [(position, record) for position, record in found if equal(record["id"], wanted)]
    if not call.site.lookup:
        return held.scan(name, backwards=backwards)
    candidates = call.site.lookup.candidates(held, name, call.frame, backwards=backwards)
    return (found for found in candidates if call.selects(found[1]))


@registry.verb(
    "Configure",
    prepositions=("with", "to", "for", "from"),
    result="configures",
    uses_of=lambda action: ("limit",) if _is_repository(action.result) else (),
    example="Configure the <recent-repository: maxSize> with 100.",
)
def configure(value: Value, call: Call) -> None:
    """Limits a repository: beyond `maxSize` records the oldest are deleted, and a record expires after `ttl`
    seconds. On any other name it works like Update."""
    if not is_repository(call.name):
        call.frame.variables[call.name] = update(value, call)
        return
    for limit, amount in (value if type(value) is dict else {call.qualifier or "": value}).items():
        if limit not in _LIMITS:
            raise AroError(f"a repository has no setting `{limit}`", suggest(limit, _LIMITS, "`{}`"))
        call.run.limits.setdefault(call.name, {})[limit] = _LIMITS[limit].convert(amount)
