"""The retail domain: stock, sales, orders and transfers for a chain of shops."""

from assistant.kit import Domain, shipped

from .actions import ACTIONS
from .actions.printing import order_form
from .conditions import CONDITIONS
from .demo import fill
from .facts import DAY_LIMITS, DIMENSIONS
from .imports import IMPORTS
from .measures import MEASURES
from .records import RECORDS
from .tables import SCHEMA
from .tools import REPORTS, TOOLS
from .tools.worth import worth

DOMAIN = Domain(
    name="retail",
    schema=SCHEMA,
    data=shipped("data") / "retail",
    dimensions=DIMENSIONS,
    measures=MEASURES,
    conditions=CONDITIONS,
    records=RECORDS,
    day_limits=DAY_LIMITS,
    tools=(*TOOLS, *ACTIONS),
    reports=REPORTS,
    imports=IMPORTS,
    demo_data=fill,
    demo_documents=shipped("knowledge_base") / "retail",
    leading_role="to",
    forms={"order": order_form},
    worth=worth,
)
