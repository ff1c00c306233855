from contextlib import ExitStack

import pytest

from tests.servers import islands


@pytest.fixture
def serve(monkeypatch):
    """Starts the scripted services, and points the environment at them."""
    with ExitStack() as stack:

        def start(*args, **options):
            services = stack.enter_context(islands.services(*args, **options))
            for name, value in services.variables.items():
                monkeypatch.setenv(name, value)
            return services

        yield start
