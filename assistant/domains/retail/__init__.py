"""The retail domain: stock, sales, orders and transfers for a chain of shops."""

from assistant.domains.retail.actions import ACTIONS
from assistant.domains.retail.demo import fill
from assistant.domains.retail.facts import DIMENSIONS
from assistant.domains.retail.imports import IMPORTS
from assistant.domains.retail.measures import CONDITIONS, MEASURES
from assistant.domains.retail.records import RECORDS
from assistant.domains.retail.tables import SCHEMA
from assistant.domains.retail.tools import REPORTS, TOOLS
from assistant.kit import Domain, shipped

DOMAIN = Domain(
    name="retail",
    schema=SCHEMA,
    data=shipped("data") / "retail",
    dimensions=DIMENSIONS,
    measures=MEASURES,
    conditions=CONDITIONS,
    records=RECORDS,
    tools=(*TOOLS, *ACTIONS),
    reports=REPORTS,
    imports=IMPORTS,
    demo_data=fill,
    demo_documents=shipped("knowledge_base") / "retail",
    leading_role="to",
)
