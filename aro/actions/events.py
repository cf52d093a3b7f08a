"""Feature sets that run other feature sets: events and user actions."""

from aro.errors import AroError
from aro.registry import Registry
from aro.runtime.call import Call
from aro.runtime.frame import Returned
from aro.syntax.nodes import Reference
from aro.values import Value, describe, plain

registry = Registry()


@registry.verb(
    "Emit",
    prepositions=("with",),
    result="event",
    example="""\
(Start: Demo) {
    Emit a <Greeting: event> with { name: "reader" }.
}

(Greet: Greeting Handler) {
    Log "Hello, ${<event: name>}" to the <console>.
}""",
)
async def emit(value: Value, call: Call) -> None:
    """Runs the handlers of an event, and waits for them. Their `<event>` is the object given; `<x>` arrives
    as `{ x: ... }`, and any other value as `{ data: ... }`. A handler's error does not stop the emitter.
    """
    written = call.site.action.object
    if type(written) is Reference and not written.qualifier:
        value = {written.name: value}
    elif type(value) is not dict:
        value = {"data": value}
    await call.run.interpreter.announce("Handler", call.name, value, call.frame)


@registry.verb(
    "Application",
    spelling=r"(?i:application)\..+",
    prepositions=("from", "with"),
    calls="Action",
    example="""\
(Start: Demo) {
    Application.Twice the <doubled> from 4.
    Log <doubled: value> to the <console>.
}

(Twice: Action takes <n>) {
    Return an <OK: status> with <input: n> * 2.
}""",
)
async def call_action(value: Value, call: Call) -> dict[str, Value]:
    """`Application.Name` runs the action of that name. Pass the value that it `takes` with `from`, or pass an
    object with `with`, which the action reads as `<input>`. Gives `status`, `reason` and the returned fields.
    A returned value that is not an object is in `value`."""
    action = call.site.action
    (called,) = call.run.program.playing("Action", action.verb.text.partition(".")[2])
    given = plain(value) if action.preposition.text == "with" else {called.takes[0].name: value}
    if type(given) is not dict:
        raise AroError(f"`with` needs an object here, not {describe(value)}", "Pass one value with `from`.")
    taken = {name.name: given[name.name] for name in called.takes if name.name in given}
    returned = await call.run.interpreter.invoke(called, call.frame.below(taken | {"input": given}).below({}))
    returned = returned or Returned("OK", "", None, has_data=False)
    return {"status": returned.status, "reason": returned.reason or "success", **returned.fields()}


@registry.verb(
    "Require",
    result="declares",
    uses=("env",),
    target="label",
    example="Require the <HOME> from the <environment>.",
)
def require(_: Value, call: Call) -> None:
    """Binds an `environment` variable or a published name, if it exists."""
    if call.site.target == "environment":
        if value := call.frame.lookup("env").field(call.name):
            call.frame.variables[call.name] = value
    elif call.name in call.run.published:
        call.frame.variables[call.name] = call.run.published[call.name]
