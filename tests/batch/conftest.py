from tests.cli.conftest import research  # noqa: F401
from tests.graph.conftest import serve  # noqa: F401
from tests.runs.conftest import postgres  # noqa: F401
