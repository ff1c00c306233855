from tests.cli.conftest import research, set_variables
from tests.graph.conftest import serve

__all__ = ["research", "serve", "set_variables"]
