"""Charts of a run over time. Lines stretch with the window, and labels are HTML, so they keep their size."""

from aro.report.markup import Html, tag
from aro.store.timeline import Moment


def charts(moments: list[Moment]) -> Html:
    records = any(moment.records for moment in moments)
    return tag(
        "div.columns",
        _chart(moments, {"handled": "good", "queued": "quiet", "failed": "bad"}),
        _chart(moments, {"records": "plain"}) if records else None,
    )


def duration(seconds: float) -> str:
    if seconds < 60:
        return f"{seconds:.{2 if seconds < 1 else 1}f} s"
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes}m {rest}s" if minutes < 60 else f"{minutes // 60}h {minutes % 60}m"


def _chart(moments: list[Moment], tones: dict[str, str]) -> Html:
    end = moments[-1].seconds or 1
    top = _round_up(max(getattr(moment, series) for moment in moments for series in tones))

    def points(series: str) -> str:
        return " ".join(
            f"{100 * moment.seconds / end:.2f},{100 - 100 * getattr(moment, series) / top:.2f}"
            for moment in moments
        )

    first = next(iter(tones))
    plot = tag(
        "svg",
        tag("path.grid", d="M0 0H100M0 50H100M0 100H100"),
        tag(f"polygon.{tones[first]}", points=f"{points(first)} 100,100"),
        (tag(f"polyline.{tone}", points=points(series)) for series, tone in reversed(tones.items())),
        viewBox="0 0 100 100",
        preserveAspectRatio="none",
        role="img",
        **{"aria-label": f"{', '.join(tones)} over time"},
    )
    return tag(
        "figure",
        tag("figcaption", (tag("span", tag(f"i.{tone}"), series) for series, tone in tones.items())),
        tag("div.up", (tag("span", f"{value:,}") for value in (top, top // 2, 0))),
        plot,
        tag("div.along", (tag("span", label) for label in ("0", duration(end / 2), duration(end)))),
    )


def _round_up(most: int) -> int:
    """An even, round number for the top of an axis."""
    unit = max(2, 10 ** (len(str(most)) - 1))
    return int(max(1, -(-most // unit)) * unit)
