"""What a question may suppose. An assumption is said back, and changes nothing that is stored."""

from dataclasses import replace

from assistant.kit import Parameter, Refusal, Request, Result, Tool, ToolContext, Value

from .phrases import FURTHEST_DAYS

DEMAND = Parameter("demand_change", "What if: percent, such as -10", unit="percent", signed=True)
LEAD = Parameter("lead_days", "What if", unit="day")
DELAY = Parameter("delay_days", "What if deliveries take longer", unit="day", signed=True)
COVER = Parameter("cover_days", "Order up to this cover", unit="period")
BUDGET = Parameter("budget", "", unit="money")

_LIMITS = {
    DEMAND.name: (-99, 1000),
    LEAD.name: (0, FURTHEST_DAYS),
    DELAY.name: (-FURTHEST_DAYS, FURTHEST_DAYS),
    COVER.name: (1, FURTHEST_DAYS),
    BUDGET.name: (0, 10**12),
}


class Assumed(Value):
    demand_change: float = 0
    lead_days: float | None = None
    delay_days: float = 0
    cover_days: float | None = None
    budget: float | None = None

    @property
    def factor(self) -> float:
        return 1 + self.demand_change / 100


def what_if(tool: Tool, *parameters: Parameter) -> Tool:
    """The tool, taking these assumptions. It applies them itself, through `Assumed`."""

    def run(request: Request, context: ToolContext) -> Result:
        said = [_said(name, value, context) for name, value in request.arguments.items()]
        result = tool.run(request, context)
        if not said:
            return result
        opening = context.say("assume.said", what=context.words.both(said))
        return result.but(text=f"{opening}\n{result.text}")

    return replace(tool, run=run, parameters=parameters)


def _said(name: str, value: float, context: ToolContext) -> str:
    least, most = _LIMITS[name]
    if not least <= value <= most:
        what = context.words.label(name)
        raise Refusal(context.say("assume.beyond", what=what, least=least, most=most))
    if name == BUDGET.name:
        return context.say("assume.budget", n=context.money(value))
    if name == COVER.name and not value % 7:
        return context.say("assume.cover_weeks", n=value / 7, days=value)
    return context.say(f"assume.{name}{'_less' if value < 0 else ''}", n=abs(value))
