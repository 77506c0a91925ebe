"""Which shelves are short and which have stock to spare, for a request about transfers."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

import numpy as np
from sqlalchemy import select

from assistant.kit import Fact, Refusal, Request, Scope, ToolContext

from ..forecasts.replenishment import COVER_DAYS, Move, share_out, spare_units
from ..tables import locations
from .outlook import Outlook
from .phrases import WEEK, only
from .runout import days_left
from .shelves import Flags

_LOCATIONS = Fact("locations", locations, {"location": locations.c.code})


class Balance:
    """Place filters choose the donors once a destination is known, and else who is in need."""

    def __init__(self, request: Request, context: ToolContext) -> None:
        donor, lone = request.roles.get("from"), only(request, "location")
        self.destination = request.roles.get("to") or (lone if lone != donor else None)
        if donor is not None and donor == self.destination:
            raise Refusal(context.say("spare.same_place"))
        goods, places = _split(context.scope(request), drop={self.destination, donor})
        self.outlook = outlook = Outlook(goods, context, needs_sales=False)

        # The filters that choose the donors.
        self.asked_of = places
        if donor:
            self.asked_of = places.but(include={"location": (donor,)})
        elif not (self.destination or only(request, "product")):
            self.asked_of = places.but(include={})
        at_destination = outlook.location == self.destination
        self.receivers = at_destination if self.destination else self._at(places)
        donors = self._at(self.asked_of) & ~at_destination

        rate = outlook.demand.rate
        self.spare = spare_units(outlook.available, outlook.point, rate) * donors
        lost = np.ceil(outlook.after(COVER_DAYS).lost.round(6))
        # A shelf that is low is lifted just past its point, unless a delivery will do that.
        position = outlook.available + outlook.incoming
        self.need = np.fmax(lost, np.floor(outlook.point - position) + 1)
        short = np.isfinite(days := days_left(outlook, WEEK)) | (position <= outlook.point)
        urgent_first = np.lexsort((-rate, days))
        self.shortages = urgent_first[(short & self.receivers & (self.need > 0))[urgent_first]]

    def moves(self, needs: Mapping[int, float]) -> Iterator[Move]:
        """Meet the needs of these shelves, each product's in the order given."""
        outlook = self.outlook
        wanted: dict[str, dict[int, float]] = defaultdict(dict)
        offered: dict[str, dict[int, float]] = defaultdict(dict)
        for shelf, units in needs.items():
            wanted[outlook.sku[shelf]][shelf] = units
        for shelf, (sku, units) in enumerate(zip(outlook.sku, self.spare.tolist(), strict=True)):
            if units and sku in wanted:
                offered[sku][shelf] = units
        region = {code: row.region for code, row in outlook.locations.items()}
        regions = [region.get(code) for code in outlook.location]
        for sku, own in wanted.items():
            outlook.context.deadline.check()
            yield from share_out(own, offered[sku], regions)

    def _at(self, places: Request) -> Flags:
        context = self.outlook.context
        query = select(locations.c.code).where(*context.scope(places).filters(_LOCATIONS))
        codes = set(context.connection.scalars(query))
        return np.fromiter((code in codes for code in self.outlook.location), bool)


def _split(scope: Scope, drop: set[str | None]) -> tuple[Request, Request]:
    """The request's filters on goods, and those on places other than the two ends."""
    request = scope.request

    def part(*, places: bool) -> Request:
        include, exclude = (
            {n: keys for n, keys in filters.items() if (scope.root(n) == "location") == places}
            for filters in (request.include, request.exclude)
        )
        if others := tuple(key for key in include.pop("location", ()) if key not in drop):
            include["location"] = others
        return Request(tool=request.tool, include=include, exclude=exclude)

    return part(places=False), part(places=True)
