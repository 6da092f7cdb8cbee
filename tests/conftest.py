"""What tests of any layer may ask for."""

import pytest


@pytest.fixture(scope="session")
def site_folder():
    """The built site. Imported here, because the tests that run under Pyodide have no browser."""
    from tests.browser.driving import built_site

    with built_site() as folder:
        yield folder
