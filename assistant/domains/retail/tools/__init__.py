"""Retail's forecasts and advice, as tools that only read and as reports to export."""

from .arrivals import ARRIVALS, ARRIVALS_REPORT
from .brief import BRIEF
from .forecast import FORECAST, FORECAST_REPORT
from .promise import PROMISE
from .reorder import REORDER, REORDER_REPORT
from .runout import RUNOUT
from .spare import SPARE

TOOLS = (ARRIVALS, FORECAST, RUNOUT, PROMISE, REORDER, SPARE, BRIEF)
REPORTS = (FORECAST_REPORT, ARRIVALS_REPORT, REORDER_REPORT)
