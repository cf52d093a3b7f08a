"""What steps need to know of the run that they are part of."""

from collections.abc import Callable
from pathlib import Path

from msgspec import Struct

from aro.render.steps.advice import ListAdvice
from aro.secrets import Secrets
from aro.trusted import TrustedInputs


class StepContext(Struct, frozen=True):
    trusted: TrustedInputs
    secrets: Secrets
    state_folder: Path  # for the screenshots of failed steps
    advice: ListAdvice
    trace: Callable[[str], None] | None = None
