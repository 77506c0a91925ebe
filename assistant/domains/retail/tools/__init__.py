"""Retail's forecasts and advice, as tools that only read and as reports to export."""

from .arrivals import ARRIVALS, ARRIVALS_REPORT
from .assumptions import BUDGET, COVER, DELAY, DEMAND, LEAD, what_if
from .brief import BRIEF
from .forecast import FORECAST, FORECAST_REPORT
from .points import REVIEW_POINTS
from .promise import PROMISE
from .reorder import REORDER, REORDER_REPORT
from .runout import RUNOUT
from .spare import SPARE

TOOLS = (
    ARRIVALS,
    what_if(FORECAST, DEMAND),
    what_if(RUNOUT, DEMAND, DELAY),
    what_if(PROMISE, DEMAND, DELAY),
    what_if(REORDER, DEMAND, LEAD, DELAY, COVER, BUDGET),
    what_if(REVIEW_POINTS, DEMAND, LEAD, DELAY),
    SPARE,
    BRIEF,
)
REPORTS = (FORECAST_REPORT, ARRIVALS_REPORT, REORDER_REPORT)
