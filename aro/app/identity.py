"""Whether two commands are runs of the same job, and whether one can resume the other."""

import os
from collections.abc import Mapping
from hashlib import sha256
from typing import Any

from aro.app.flags import RUNNER_FLAGS, dashed
from aro.app.load import Loaded
from aro.errors import shorten
from aro.secrets import Secrets, is_secret_name
from aro.settings import REACH_OPTIONS
from aro.store.runs import Command
from aro.syntax.nodes import FeatureSet, Reference, meaning, walk
from aro.values import Value, text, to_sorted_json


def command_of(
    loaded: Loaded, entry: FeatureSet, parameters: Mapping[str, Value], options: Mapping[str, Any]
) -> Command:
    """Rate limits, logins and outputs do not change which job it is."""
    program, read = loaded.program, loaded.analysis.parameter_names()
    shaping = {
        name: value
        for name, value in parameters.items()
        if name in read or name in REACH_OPTIONS or name not in RUNNER_FLAGS
    }
    public = {name: value for name, value in shaping.items() if not is_secret_name(name)}
    variables = {
        node.qualifier.text
        for node in walk(*program.feature_sets)
        if type(node) is Reference and node.name == "env" and node.qualifier
    }
    secrets = Secrets()
    secrets.add_flags(parameters)
    shown = " ".join(f"{dashed(name)} {text(value)}" for name, value in public.items())
    return Command(
        job=_digest(["entry-point" in options and entry.name, shaping]),
        script=_digest([meaning(script) for script in program.scripts]),
        format_1_name=_digest([[script.span.source.text for script in program.scripts], entry.name, shaping]),
        parameters=shorten(secrets.hide(shown), 200),
        environment={
            name: _digest(ascii(os.environ.get(name, ""))) for name in variables if not is_secret_name(name)
        },
        fresh=options.get("fresh", False),
        resume=options.get("resume", False),
        retry=options.get("retry-failed", False),
    )


def _digest(value: Value) -> str:
    return sha256(to_sorted_json(value)).hexdigest()[:12]
