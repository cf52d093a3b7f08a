"""Builds a run, with the services that its flags ask for."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from aro.app.flags import RUNNER_FLAGS, state_folder
from aro.app.load import Loaded
from aro.runtime.console import Console
from aro.runtime.run import Run
from aro.store.state import State
from aro.trusted import TrustedInputs
from aro.values import Value, listed, text

if TYPE_CHECKING:
    from aro.http.client import Client


def build_run(
    loaded: Loaded,
    parameters: Mapping[str, Value],
    options: Mapping[str, Any],
    state: State,
    console: Console,
    *,
    trusting: bool = True,
) -> Run:
    read = loaded.analysis.parameter_names()
    values = [
        text(value)
        for name, values in parameters.items()
        for value in listed(values)
        if trusting and (name in read or name not in RUNNER_FLAGS)
    ]
    trusted = TrustedInputs()
    for written in [*loaded.analysis.texts, *values]:
        trusted.add(written)
    for value in values:
        trusted.add_host(value)
    console.secrets.add_flags(parameters)
    resumed = state.is_under_way()

    def connect() -> "Client":
        from aro.app.network import connect

        placeholders = console.secrets.placeholders
        return connect(
            options,
            trusted,
            values,
            folder=state_folder(options),
            resumed=resumed,
            placeholders=placeholders,
            transports=loaded.registry.transports,
        )

    state.repositories.declare([*loaded.analysis.repositories, *loaded.seeds])
    run = Run(
        loaded.program,
        loaded.analysis,
        loaded.registry,
        state,
        console,
        trusted,
        parameters,
        options,
        connect,
    )
    for name, records in loaded.seeds.items():
        trusted.add_urls(records)
        for record in records:
            run.root.work.store(name, record)
    return run
