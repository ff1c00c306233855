"""Pages and providers for the tests of the web."""

from models.search import SearchRequest
from tests.servers.loopback import Response, Server
from tests.servers.web import Page

TIDES = SearchRequest(query="tides")
TEXT = (
    "The tides of the Bay of Fundy rise sixteen metres, the most in the world.\n\n"
    "The length of the bay makes its water swing in time with the pull of the moon, "
    "so that each flood adds to the one before it."
)


def page(**details):
    return Page("Tides", TEXT, **details)


def redirect(location, **headers):
    return Response(status=302, headers={"Location": location, **headers})


def in_turn(*responses):
    """Answers with each response once, and then with the last for ever."""
    left = list(responses)
    return lambda request: left.pop(0) if left[1:] else left[0]


def stopped_server():
    with Server() as server:
        return server.url


def kinds(outcome):
    return [(problem.subject, problem.kind) for problem in outcome.problems]


class OwnProvider:
    def __init__(self, answer, name="own"):
        self.name = name
        self.answer = answer
        self.requests = []

    async def search(self, request):
        self.requests.append(request)
        if isinstance(self.answer, Exception):
            raise self.answer
        return self.answer
