"""Entries as they are typed at a terminal."""

import asyncio
from collections.abc import Iterator

from prompt_toolkit import PromptSession
from prompt_toolkit.enums import DEFAULT_BUFFER
from prompt_toolkit.filters import has_focus
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent

from aro.repl.completion import Completions
from aro.repl.entries import unfinished
from aro.repl.history import History
from aro.repl.workspace import Workspace


class _Dropped(Exception):
    """Ctrl-C at the prompt."""


def typed_entries(loop: asyncio.AbstractEventLoop, workspace: Workspace) -> Iterator[str]:
    keys = KeyBindings()

    @keys.add("enter", filter=has_focus(DEFAULT_BUFFER))
    def enter(event: KeyPressEvent) -> None:
        # Two blank lines give up on a bracket that was never closed.
        if unfinished(text := event.current_buffer.text) and not text.endswith("\n\n"):
            event.current_buffer.newline()
        else:
            event.current_buffer.validate_and_handle()

    prompt: PromptSession[str] = PromptSession(
        "aro> ",
        multiline=True,
        prompt_continuation="...  ",
        key_bindings=keys,
        history=History(workspace.console.secrets),
        completer=Completions(workspace),
        complete_while_typing=False,
        interrupt_exception=_Dropped,
    )
    while True:
        try:
            # Uses the session's event loop, so that connections that close meanwhile are noticed.
            yield loop.run_until_complete(prompt.prompt_async(handle_sigint=False))
        except _Dropped:
            continue
        except EOFError:
            return
