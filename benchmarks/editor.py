"""How long an editor waits for `aro lsp`, while a statement is typed into a 500-line script."""

import asyncio
import tempfile
import time
from pathlib import Path
from statistics import median

from lsprotocol import types as lsp
from pygls.lsp.client import LanguageClient

from benchmarks.harness import BenchmarkError, Options, commands, report
from benchmarks.language import HANDLER

SCRIPT = "(Go: Crawler takes <url>) { Crawl the <Page> from <url>. }\n" + "".join(
    HANDLER % n for n in range(50)
)
STATEMENT = "Compute the <loud: trim|uppercase> from <book: title>"
# The script, what each key adds to its last handler, and whether mistakes are to be found.
CASES = {
    "No mistakes": (SCRIPT, 'Log "{}" to the <console>.', False),
    "50 unknown names": (SCRIPT.replace("<size> + 1", "<sise> + 1"), 'Log "{}" to the <console>.', True),
    "A folder's start": (SCRIPT.replace("(Go:", "(Application-Start:"), 'Log "{}" to the <console>.', False),
    "Does not parse": (SCRIPT, "{}", True),
}


def run(options: Options) -> str:
    with tempfile.TemporaryDirectory() as folder:
        (file := Path(folder, "long.aro")).write_text(SCRIPT)
        rows = asyncio.run(_session(file.as_uri()))
    header = ["Script", "Diagnostics, median ms", "Slowest", "Completion, median ms", "Slowest"]
    return f"{report.table(header, rows)}\n\nEach is timed by the client, for {len(STATEMENT)} keys."


async def _session(uri: str) -> list[list[str]]:
    client = LanguageClient("benchmark", "1")
    published: asyncio.Queue[lsp.PublishDiagnosticsParams] = asyncio.Queue()
    client.feature(lsp.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)(lambda params: published.put_nowait(params))
    await client.start_io(*commands.aro("lsp"))
    await client.initialize_async(lsp.InitializeParams(lsp.ClientCapabilities()))
    client.text_document_did_open(lsp.DidOpenTextDocumentParams(lsp.TextDocumentItem(uri, "aro", 0, SCRIPT)))
    await published.get()
    rows, version = [], 0
    for name, (script, form, faulty) in CASES.items():
        head = script.rpartition("}")[0]
        checks, completions = [], []
        for keys in range(1, len(STATEMENT) + 1):
            line, version = form.format(STATEMENT[:keys]), version + 1
            change = lsp.TextDocumentContentChangeWholeDocument(f"{head}{line}\n}}\n")
            document = lsp.VersionedTextDocumentIdentifier(version, uri)
            started = time.perf_counter()
            client.text_document_did_change(lsp.DidChangeTextDocumentParams(document, [change]))
            found = await asyncio.wait_for(published.get(), 30)
            checked = time.perf_counter()
            cursor = lsp.Position(head.count("\n"), len(line))
            await client.text_document_completion_async(
                lsp.CompletionParams(lsp.TextDocumentIdentifier(uri), cursor)
            )
            completions.append(time.perf_counter() - checked)
            checks.append(checked - started)
            if found.version != version or bool(found.diagnostics) != faulty:
                raise BenchmarkError(f"{name}: wrong diagnostics after typing {line}")
        rows.append(
            [name, *(f"{of(times) * 1000:.0f}" for times in (checks, completions) for of in (median, max))]
        )
    await client.shutdown_async(None)
    client.exit(None)
    await client.stop()
    return rows
