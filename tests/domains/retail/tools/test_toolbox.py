"""Retail's tools, as a chat model is offered them."""

import pytest

from assistant.domains.retail import DOMAIN as RETAIL
from assistant.engine.chat_model.toolbox import Toolbox
from assistant.engine.core.errors import InvalidPlan


def test_a_tool_s_own_parameters_are_offered_and_checked():
    toolbox = Toolbox(RETAIL, {})
    [task] = (each["function"] for each in toolbox.schemas if each["function"]["name"] == "task")
    offered = task["parameters"]["properties"]["options"]["description"]
    assert "demand_change(What if: percent" in offered and "|shrinkage|" in offered
    given = {"name": "reorder", "options": "demand_change=-10; budget = 500;"}
    step = toolbox.step({"name": "task", "args": given})
    assert step.arguments == {"demand_change": -10, "budget": 500}
    again = toolbox.call(step)
    assert again["args"].keys() == given.keys() and toolbox.step(again) == step
    for name, wrong in (
        ("forecast", "budget=500"),
        ("adjust_stock", "reason=luck"),
        ("reorder", "budget"),
    ):
        with pytest.raises(InvalidPlan):
            toolbox.step({"name": "task", "args": {"name": name, "options": wrong}})
