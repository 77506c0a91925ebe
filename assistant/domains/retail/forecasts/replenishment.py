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
    past_point = np.floor((point - position) / case_pack) + 1
    units: Floats = np.maximum(up_to(position, target, case_pack), past_point * case_pack)
    return units


def up_to(position: Floats, target: Floats, case_pack: Floats) -> Floats:
    """The fewest units in whole cases that reach the target."""
    return np.maximum(np.ceil(np.round((target - position) / case_pack, 6)), 0) * case_pack


def within_budget(units: Floats, cost: Floats, case_pack: Floats, budget: float) -> Floats:
    """Fill the lines in the order given, each as far as the money goes, in whole cases."""
    afforded = units.copy()
    for line in np.flatnonzero(cost > 0):
        cases = np.floor(round(budget / (cost[line] * case_pack[line]), 9))
        afforded[line] = min(units[line], cases * case_pack[line])
        budget = max(budget - afforded[line] * cost[line], 0)
    return afforded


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
