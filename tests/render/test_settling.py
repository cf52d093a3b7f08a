"""Orders of events that a real browser gives only now and then."""

import asyncio

from aro.render.settling import Activity, PageState


def test_a_late_timers_request_is_awaited_before_the_relay_has_it():
    activity, steps = Activity(), []

    async def probe():
        steps.append("probe")
        if len(steps) < 12:  # a timer is pending for longer than a page needs to count as quiet
            return PageState(untracked=False, next_timer=0.05, next_prompt_timeout=0)
        if len(steps) == 12:
            activity.on_sent({"type": "Fetch", "requestId": "1"})
        else:
            activity.on_ended({"requestId": "1"})
            steps.append("answered")
        return PageState(untracked=False)

    activity.on_loaded(None)
    assert asyncio.run(activity.settle(probe))
    assert "answered" in steps
