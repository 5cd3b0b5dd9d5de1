import pytest

import frontier as fr


@pytest.fixture(scope="session")
def three_groups(three_groups):
    """As a law and not a sample, so that no time goes to a band."""
    return fr.Distribution.from_joint(three_groups.masses)
