"""What is said of a name that the domain does not have."""

import pytest

from assistant.engine.core.errors import unknown_name


@pytest.mark.parametrize(
    ("name", "hint"),
    [("itme", "Did you mean 'item'?"), ("stie", "Did you mean 'site'?"), ("owl", "item, site.")],
)
def test_a_slip_gets_the_nearest_name_and_anything_else_the_list(name, hint):
    assert unknown_name("dimension", name, ["site", "item"]).endswith(hint)
