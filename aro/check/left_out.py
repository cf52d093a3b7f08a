"""The parts of upstream ARO that aro does not implement, so that each gets a specific error."""

_VERBS = {
    "servers and sockets": "start stop listen connect close disconnect send broadcast route await watch",
    "templates": "render include embed repaint",
    "terminal forms": "prompt ask select clear show",
    "git commands": "clone stage commit pull push checkout tag",
    "notifications": "notify alert signal",
    "state transitions": "accept",
    "recurrences": "schedule",
    "shell commands": "execute exec shell run",
}
VERBS = {verb: feature for feature, verbs in _VERBS.items() for verb in verbs.split()}
QUALIFIERS = {
    ("Create", "date-range"): "date ranges",
    ("Create", "recurrence"): "recurrences",
    **{(verb, kind): f"`{kind}` files" for verb in ("Read", "Write") for kind in ("sql", "env", "log")},
}
NAMES = {
    "template": "templates",
    "terminal": "terminal forms",
    "git": "git commands",
    **dict.fromkeys(("request", "pathParameters", "queryParameters", "contract"), "servers and sockets"),
}
HANDLERS = {
    "NotificationSent": "notifications",
    "StateTransition": "state transitions",
    "KeyPress": "terminal forms",
    "File Event": "file watchers",
    **dict.fromkeys(("Socket Event", "WebSocket Event"), "servers and sockets"),
}


def refusal(feature: str) -> str:
    return f"{feature} are part of upstream ARO, but aro leaves them out"
