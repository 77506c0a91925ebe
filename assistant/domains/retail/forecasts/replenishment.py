"""When to reorder and how much, and what one location can give to another."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from .demand import Demand, Floats

# An order, a transfer and what a donor keeps all cover this many days of sales.
COVER_DAYS = 14
# Stock lasts until the delivery 95% of the time.
Z_SERVICE = 1.645


def reorder_point(demand: Demand, lead_days: Floats, lead_spread: Floats) -> Floats:
    """Demand until a delivery comes, plus safety stock for the spread of both."""
    variance = demand.variance(lead_days) + (demand.rate * lead_spread) ** 2
    return np.ceil(demand.rate * lead_days + Z_SERVICE * np.sqrt(variance))


def order_quantity(
    position: Floats, point: Floats, rate: Floats, lead_days: Floats, case_pack: Floats
) -> Floats:
    """Units in whole cases that lift `position`, which is available plus incoming, to its target.

    `rate` is NaN where sales say nothing of what leaves, as at a warehouse. The target is then
    twice the reorder point.
    """
    selling = np.maximum(point, rate * lead_days) + rate * COVER_DAYS
    target = np.where(np.isnan(rate), 2 * point, selling)
    to_target = np.ceil(np.round((target - position) / case_pack, 6))
    past_point = np.floor((point - position) / case_pack) + 1
    cases: Floats = np.maximum(to_target, past_point)
    return cases * case_pack


def spare_units(available: Floats, point: Floats, rate: Floats) -> Floats:
    """Whole units that can go, leaving the donor above its reorder point and covered.

    With no reorder point and no sales to judge by, the donor keeps half.
    """
    floor = np.where(np.isnan(point), available / 2, np.floor(point) + 1)
    keep = np.maximum(np.fmax(floor, rate * COVER_DAYS), 1)
    return np.maximum(np.floor(available - keep), 0)


@dataclass(frozen=True, slots=True)
class Move:
    donor: int
    receiver: int
    units: float


def share_out(
    needs: Mapping[int, float], spare: Mapping[int, float], regions: Sequence[str | None]
) -> Iterator[Move]:
    """Meet one product's needs in the order given. Keys are shelves, and index `regions`.

    The best donor meets the most of the need, then is in the same region, then has most left.
    """
    left = {shelf: units for shelf, units in spare.items() if units > 0 and shelf not in needs}
    for receiver, need in needs.items():
        while need > 0 and left:
            *_, donor = max(
                (min(units, need), regions[shelf] == regions[receiver], units, shelf)
                for shelf, units in left.items()
            )
            units = min(left[donor], need)
            yield Move(donor, receiver, units)
            need -= units
            left[donor] -= units
            if left[donor] <= 0:
                del left[donor]
