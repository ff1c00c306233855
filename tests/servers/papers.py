"""arXiv, OpenAlex, doi.org and a publisher, which answer under their own names on loopback."""

import httpx

from sources.web import connections, download
from tests.documents.samples import pdf
from tests.servers.loopback import Response, Server

TITLE = "Resonance of tides in narrow bays"
ABSTRACT = (
    "We show why the tides of narrow bays rise so high, from 40 years of measurements at gauges."
)
FINDING = "The natural period of the bay is 13.3 hours."
PDF = Response(
    pdf([f"{TITLE}\n\n{ABSTRACT}", FINDING]), headers={"Content-Type": "application/pdf"}
)
ABS, ARXIV_PDF = "https://arxiv.org/abs/2403.01234v2", "https://arxiv.org/pdf/2403.01234v2"
DOI, OPEN_PDF = "10.5555/tides_7", "https://repository.example/tides.pdf"
DOI_URL, LANDING = f"https://doi.org/{DOI}", "https://press.example/article/7"
ARXIV_API, OPENALEX_API = "https://export.arxiv.org/api/query", "https://api.openalex.org/works"


def arxiv_feed(*ids, extra=""):
    entries = "".join(
        f"""<entry><id>http://arxiv.org/abs/{each}</id><published>2024-03-05T18:00:00Z</published>
        <title>{TITLE}</title><summary> {ABSTRACT}\n</summary>{extra}
        <author><name>Ada Lovelace</name></author><author><name>Jan van Dam</name></author>
        <link href="http://arxiv.org/abs/{each}" rel="alternate" type="text/html"/>
        <link title="pdf" href="http://arxiv.org/pdf/{each}" rel="related" type="application/pdf"/>
        </entry>"""
        for each in ids or ["2403.01234v2"]
    )
    spaces = 'xmlns="http://www.w3.org/2005/Atom" xmlns:arxiv="http://arxiv.org/schemas/atom"'
    return Response(f"<feed {spaces}>{entries}</feed>")


def work(copy=OPEN_PDF, **fields):
    is_file = bool(copy and copy.endswith(".pdf"))
    place = {"is_oa": True, "landing_page_url": copy, "pdf_url": copy if is_file else None}
    journal = {"display_name": "Ocean Letters", "type": "journal"}
    places = {}
    for at, word in enumerate(ABSTRACT.split()):
        places.setdefault(word, []).append(at)
    return {
        "id": "https://openalex.org/W1",
        "doi": DOI_URL,
        "title": TITLE,
        "publication_date": "2024-03-05",
        "publication_year": 2024,
        "authorships": [{"author": {"display_name": n}} for n in ("Ada Lovelace", "Jan van Dam")],
        "primary_location": {"is_oa": False, "landing_page_url": DOI_URL, "source": journal},
        "biblio": {"volume": "12", "issue": "3", "first_page": "45", "last_page": "67"},
        "best_oa_location": place if copy else None,
        "open_access": {"is_oa": bool(copy), "oa_url": copy},
        "locations": [place] if copy else [],
        "is_retracted": False,
        "abstract_inverted_index": places,
    } | fields


def openalex(found):
    """Its search and its look-up, which give only the fields that are selected."""

    def selected(request):
        return {name: found[name] for name in request.query["select"].split(",")}

    return {
        OPENALEX_API: lambda request: Response({"results": [selected(request)]}),
        f"{OPENALEX_API}/doi:{DOI}": lambda request: Response(selected(request)),
    }


def landing_page(text=ABSTRACT, **tags):
    stated = [
        *{"title": TITLE, "publication_date": "2024/03/05", **tags}.items(),
        *(("author", name) for name in ("Lovelace, Ada", "van Dam, Jan")),
    ]
    meta = "".join(f'<meta name="citation_{name}" content="{value}">' for name, value in stated)
    return Response(f"<html><head>{meta}</head><body><h1>{TITLE}</h1><p>{text}</p></body></html>")


class Sites(Server):
    """`pages` are by address. After `take_over`, every request for a named host comes here."""

    def __init__(self, pages):
        super().__init__()
        self.pages = pages

    @property
    def asked(self):
        return [_address(each) for each in self.requests if each.path != "/robots.txt"]

    def respond(self, request):
        page = self.pages.get(_address(request), Response("<h1>Not Found</h1>", status=404))
        return page(request) if callable(page) else page

    def take_over(self, monkeypatch):
        check = download.checked_addresses

        async def resolve(host):
            return ["10.0.0.1" if host.endswith(".internal") else "93.184.216.34"]

        async def send(pool, request, addresses):
            if request.url.host != "127.0.0.1":
                url = httpx.URL(self.url).copy_with(raw_path=request.url.raw_path)
                request = httpx.Request(request.method, url, headers=request.headers)
            return await pool.handle_async_request(request)

        monkeypatch.setattr(connections, "_send", send)
        monkeypatch.setattr(
            download, "checked_addresses", lambda url, hosts, _: check(url, hosts, resolve)
        )
        return self


def _address(request):
    return f"https://{request.headers['host']}{request.path}"
