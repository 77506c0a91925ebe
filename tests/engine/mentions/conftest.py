import pytest

from assistant.domains.library import DOMAIN
from assistant.engine.mentions.scanner import Scanner


@pytest.fixture(scope="session")
def scanner():
    return Scanner(DOMAIN)
