"""Search services, each with the habits that its docs and its users describe."""

import re

from tests.servers.loopback import Response


def wikipedia(request):
    """It refuses an agent that names no contact, on its pages too."""
    if not re.search(r"@|https?://", request.headers["user-agent"]):
        return Response("Please respect our robot policy.", 403)
    if request.path == "/w/api.php":
        return Response({"query": {"search": [{"title": "Tides"}]}})
    return Response("<h1>Tides</h1><p>The tide rises twice a day.</p>")


def searxng(request):
    """With a time range it skips the engines that take none, which those for papers do not."""
    if request.query.get("categories") == "science" and "time_range" in request.query:
        return Response({"results": []})
    days = {"old": "2001-01-01", "new": "2999-01-01"}
    results = [{"url": f"https://example.org/{n}", "publishedDate": d} for n, d in days.items()]
    return Response({"results": results})
