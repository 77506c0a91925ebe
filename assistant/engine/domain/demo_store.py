"""The demo database, which has a folder of its own and never mixes with the user's data."""

from dataclasses import replace
from datetime import date
from pathlib import Path

from sqlalchemy import delete

from assistant.engine.domain.domain import Domain
from assistant.engine.storage.home import Storage, open_storage
from assistant.engine.storage.stamps import DATA, read_stamp, write_stamp
from assistant.engine.storage.tables import approvals


def open_demo(folder: Path, domain: Domain, today: date) -> Storage:
    storage = replace(open_storage(folder, domain.schema), demo=True)
    renew_demo(storage, domain, today)
    return storage


def renew_demo(storage: Storage, domain: Domain, today: date) -> None:
    """Its data is made again when the date changes, so that its sales always end yesterday."""
    stamp = f"demo {today}"
    if domain.schema and domain.demo_data and storage.data_version() != stamp:
        with storage.data.write() as connection:
            if read_stamp(connection, DATA) != stamp:  # Another process may have been first.
                for table in (approvals, *reversed(domain.schema.metadata.sorted_tables)):
                    connection.execute(delete(table))
                domain.demo_data(connection, today)
                write_stamp(connection, DATA, stamp)
