"""A price watch runs day after day, against a shop that fails in random ways on random days.

Good data is never lost, no healthy run raises an alarm, and no record is falsely `removed`.
With ARO_TEST_KILLS=1000 the days go on until that many runs have been killed.
"""

import os
import random
import signal
import threading
import time
from collections import Counter
from contextlib import redirect_stderr, redirect_stdout
from importlib import import_module
from io import StringIO
from itertools import count
from types import SimpleNamespace

import pytest

from tests.runs.shop import BOT_CHECK, CONSENT, Shop, Watch, verdict_line
from tests.support.command import Aro
from tests.support.server import Reply, redirect

SEEDS, DAYS, SHELVES = 4, 50, 4
KILLS = int(os.environ.get("ARO_TEST_KILLS", 0))
VERDICTS = {0: "complete", 1: "stopped", 3: "incomplete", 4: "suspect"}
GOOD = ("complete", "incomplete")
WALLS = [BOT_CHECK, Reply(BOT_CHECK, 403), CONSENT]
ERRORS = [Reply("", 500), Reply("", 502), Shop.DROP]


class QuickAro(Aro):
    """Commands that only read the state run in this process, to save starting Python each time."""

    def __call__(self, name, *arguments, **options):
        if name == "run":
            return super().__call__(name, *arguments, **options)
        with redirect_stdout(StringIO()) as out, redirect_stderr(StringIO()):
            assert import_module(f"aro.cli.{name}").main(list(map(str, arguments))) == 0
        return SimpleNamespace(stdout=out.getvalue())


class ChangingShop(Shop):
    """Items keep their shelves and never return once sold, so a run that spans days sees all that stay."""

    def __init__(self, chance, **options):
        super().__init__(size=16, **options)
        self._chance = chance
        self._numbers = count(17)

    def shelves(self):
        return [[item for item in self.stock if item % SHELVES == shelf] for shelf in range(SHELVES)]

    def trade(self):
        self.stock[self._chance.choice(list(self.stock))] += 1
        for shelf in self.shelves():
            if len(shelf) > 3 and self._chance.random() < 0.2:
                del self.stock[self._chance.choice(shelf)]
        if self._chance.random() < 0.6:
            self.stock[next(self._numbers)] = 20


def spoil(shop, chance):
    """Gives the shop one fault, and returns its name."""
    moment = chance.randrange(len(shop.stock) + SHELVES)
    fault = chance.choice(["wall", "outage", "items", "listing", "redesign", *["login"] * shop.members_only])
    refusal = chance.choice([*WALLS, *ERRORS, Reply("", 403), redirect("/login")])
    match fault:
        case "wall":
            shop.break_after(chance.choice([0, moment]), chance.choice(WALLS))
        case "outage":
            shop.break_after(chance.choice([0, moment]), chance.choice(ERRORS))
        case "login":
            shop.expire_login_after(moment)
        case "items":
            shop.break_items(refusal, chance.sample(list(shop.stock), chance.choice([1, 3, len(shop.stock)])))
        case "listing":
            shop.break_page(f"/page/{chance.randint(2, SHELVES)}", refusal)
        case "redesign":
            shop.renamed = {chance.choice(["price", "item", "next"])}
    return fault


def run_and_kill(watch, chance):
    """The kill comes at a random request or soon after. A pause before it gives the run time to commit."""
    total = len(watch.shop.stock) + SHELVES
    last = chance.choice([chance.randrange(total), total - 1])
    slow, delay = chance.randint(0, last), chance.choice([0, chance.uniform(0, 0.05)])
    requests = count()

    def observe(request):
        number = next(requests)
        if number == slow:
            time.sleep(0.3)
        if number == last:
            threading.Timer(delay, process.kill).start()

    watch.shop.observe = observe
    with watch.aro.start(*watch.command(), env=watch.env) as process:
        try:
            said = process.communicate(timeout=90)[1]
        finally:
            process.kill()
    watch.shop.observe = lambda request: None
    assert "Traceback" not in said, said
    return process.returncode, said


class Witness:
    """Knows what the shop really held, and holds each run to it."""

    def __init__(self, watch):
        self.watch = watch
        watch.verdict()
        self.output = self.good = watch.saved()
        self._next_run()

    def _next_run(self):
        self.days = []  # the stock on each day of the run that is under way
        self.troubled = False

    def judge(self, fault, code, said):
        self.days.append(dict(self.watch.shop.stock))
        # A fault of the whole site that stops a run must leave no mark on it.
        self.troubled |= bool(fault) and not (code == 1 and fault in ("wall", "outage", "login"))
        killed = code == -signal.SIGKILL
        if killed:
            verdict = next(iter(self.watch.runs().values()))  # it may have ended first
        else:
            verdict = VERDICTS[code]
            assert verdict_line(said).lower().startswith(verdict)
            assert fault or code != 1, "a run stopped on a healthy day"
        if not self.troubled:
            assert verdict in ("complete", "stopped"), "a healthy run raised an alarm"
        self._check_output(verdict, killed)
        if verdict == "complete" and (len(self.days) == 1 or not self.troubled):
            self._check_records()
        if verdict != "stopped":
            self._next_run()
        if verdict in GOOD:
            self.good = self.output
        else:
            number = max(number for number, ended in self.watch.runs().items() if ended in GOOD)
            assert self.watch.exported("--run", number) == self.good, "the last good run is lost"
        removed = self.watch.changes().get("removed", [])
        assert not self.watch.shop.stock.keys() & removed, "records are falsely removed"
        return verdict

    def _check_output(self, verdict, killed):
        output = self.watch.saved()
        if output != self.output:
            assert verdict in GOOD or killed, "a bad run replaced the output"
            assert 2 * len(output) >= len(self.good), "most records are lost"
            assert any(record["price"] for record in output), "the prices are lost"
        self.output = output

    def _check_records(self):
        saved = {record["id"]: record["price"] for record in self.output}
        assert all(any(day.get(item) == price for day in self.days) for item, price in saved.items())
        lasting = set.intersection(*map(set, self.days))
        assert lasting <= saved.keys() or self.troubled, "a complete run lacks records"


@pytest.mark.parametrize("seed", range(SEEDS))
def test_random_bad_days(tmp_path, monkeypatch, serve, seed):
    monkeypatch.chdir(tmp_path)
    chance = random.Random(seed)
    shop = ChangingShop(chance, members_only=seed % 2 == 1)
    watch = Watch(QuickAro(tmp_path), shop, serve({"*": shop}))
    watch.edit()
    witness, seen = Witness(watch), Counter()
    for day in count(1):
        if day > DAYS and seen["killed"] * SEEDS >= KILLS:
            break
        shop.recover()
        shop.trade()
        fault = spoil(shop, chance) if chance.random() < 0.45 else None
        if chance.random() < (0.6 if KILLS else 0.25):
            code, said = run_and_kill(watch, chance)
        else:
            result = watch.run(code=None)
            code, said = result.returncode, result.stderr
        print(f"Day {day}, fault {fault} {shop.renamed or ''}, exit {code}:\n{said}")
        seen[witness.judge(fault, code, said)] += 1
        seen["killed"] += code == -signal.SIGKILL
    print(seen)
    assert all(seen[outcome] for outcome in ("complete", "stopped", "killed"))
    assert seen["incomplete"] + seen["suspect"]
