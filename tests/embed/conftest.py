from tests.graph.conftest import serve

__all__ = ["serve"]
