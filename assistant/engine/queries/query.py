"""The `query` tool: measures, by group, under filters, for a period."""

from assistant.engine.core.errors import Refusal
from assistant.engine.core.plan import Request, Threshold
from assistant.engine.core.result import Result
from assistant.engine.core.wording import capitalised
from assistant.engine.domain.tools import ToolContext
from assistant.engine.queries import coverage, phrases
from assistant.engine.queries.answers import Answer
from assistant.engine.queries.counting import count_by
from assistant.engine.queries.declarations import Condition
from assistant.engine.queries.figures import Figures
from assistant.engine.queries.long_lists import read_start
from assistant.engine.queries.measuring import in_key_order, read_grid
from assistant.engine.queries.timing import choose_dates


def run_query(asked: Request, context: ToolContext, abridge: bool = False) -> Result:
    """With `abridge`, the result may hold only the start of a long list. Its counts are exact."""
    condition = context.domain.condition.get(asked.condition or "")
    request = _with_defaults(asked, condition)
    for fact in dict.fromkeys(each.fact for each in context.domain.inputs(*request.measures)):
        coverage.require_rows(fact, context)
    looked_back, judged = coverage.judged_part(condition, request, context)
    dates = choose_dates(request, looked_back, context)
    start = None
    if abridge and condition and not asked.measures and not _counts_rows(asked, request):
        start = read_start(request, condition, context)
    grid = start or read_grid(request, dates.periods, context)
    base = read_grid(request, dates.bases, context, padded=False) if request.compare else None
    if base:
        # What sold last year and not this year has fallen by 100%, and must not go unseen.
        grid.keys = in_key_order({*grid.keys, *base.keys})
    answer = Answer(asked, Figures(grid, base, looked_back))

    # A condition's own columns are only shown, so a blank among them leaves no row out.
    lacking = _lacking(answer) if asked.measures else []
    if condition and _counts_rows(asked, request) and grid.keys:
        result = _counted(answer, condition)
    elif condition and _asks_whether(asked, request) and not grid.keys:
        result = _not_so(answer, condition)
    else:
        result = answer.result()
    ages = (coverage.age_note(fact, day, context) for fact, day in grid.as_of.items())
    notes = dict.fromkeys([*dates.notes, *judged, *lacking, *ages])
    text = context.words.sentences(result.text, *notes)
    return result.but(text=text, abridged=asked if grid.whole else None)


def _with_defaults(request: Request, condition: Condition | None) -> Request:
    if condition and not request.measures:
        grain = tuple(dict.fromkeys((*condition.grain, *request.group_by)))
        return request.but(measures=condition.shows, group_by=grain)
    if request.count and not request.thresholds and not request.compare and not condition:
        # "How many products sold" must not count those that sold nothing.
        request = request.but(thresholds=(Threshold(op=">", value=0),))
    several = tuple(name for name, keys in request.include.items() if len(keys) > 1)
    return request.but(group_by=request.group_by or several)


def _lacking(answer: Answer) -> list[str]:
    """Notes on rows that were left out for lack of an input. If all were, there is no answer."""
    figures, context, grid = answer.figures, answer.context, answer.grid
    for measure in context.domain.inputs(figures.lead):
        if 0 < grid.rows(measure.name) == grid.missing(measure.name):
            label = coverage.input_label(measure.name, context)
            raise Refusal(context.say("gap.all_rows", input=label, about=answer.about()))
    grids = [grid, figures.base] if figures.base else [grid]
    return [
        coverage.left_out(sum(each.missing(measure.name) for each in grids), measure.name, context)
        for measure in context.domain.inputs(*grid.request.measures)
    ]


def _counts_rows(asked: Request, request: Request) -> bool:
    """Whether it is like "which store has the most out of stock", which ranks by rows."""
    if asked.measures or not asked.group_by or not _counted_dimensions(asked, request):
        return False
    return bool(asked.order) or (asked.count and asked.group_by[0] != request.group_by[0])


def _counted_dimensions(asked: Request, request: Request) -> list[str]:
    others = (name for name in request.group_by if name not in asked.group_by)
    return [name for name in others if len(asked.include.get(name, ())) != 1]


def _counted(answer: Answer, condition: Condition) -> Result:
    asked, request = answer.asked, answer.request
    thing, dimensions = asked.group_by[0], _counted_dimensions(asked, request)
    rows = (dict(zip(request.group_by, key, strict=True)) for key in answer.grid.keys)
    pairs = ((row[thing], tuple(row[name] for name in dimensions)) for row in rows)
    counted = dimensions[0] if len(dimensions) == 1 else "row"
    return count_by(pairs, counted, condition.fact, answer.about(by=[thing]), asked, answer.context)


def _asks_whether(asked: Request, request: Request) -> bool:
    """Whether it names one row of a condition, as "is milk low at Ayr" does."""
    pinned = all(len(asked.include.get(name, ())) == 1 for name in request.group_by)
    return pinned and not (asked.measures or asked.thresholds or asked.count)


def _not_so(answer: Answer, condition: Condition) -> Result:
    """The figures that show why not. With no row at all, the answer is neither yes nor no."""
    context, about = answer.context, answer.about()
    grid = read_grid(answer.request.but(condition=None, group_by=()), answer.grid.periods, context)
    if not grid.rows(context.domain.inputs(answer.figures.lead)[0].name):
        return Result(text=coverage.no_rows(condition.fact, about, context))
    figures = phrases.clauses(Figures(grid).labelled(), context)
    text = context.say("query.no", test=answer.condition, figures=figures, about=about)
    return Result(text=capitalised(text))
