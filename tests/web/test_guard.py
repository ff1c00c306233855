"""Where fetch may connect. Names are resolved by the tests, and only their servers are reached."""

import shutil
import ssl
import subprocess
from contextlib import aclosing

import pytest

from models.errors import UnreadableError
from sources.web.guard import is_public
from sources.web.shared import SharedWeb
from tests.servers.loopback import Response, Server
from tests.servers.web import WebServer
from tests.web.samples import in_turn, page, redirect

PUBLIC = "93.184.216.34"  # never connected to


@pytest.fixture
async def names():
    """A shared web whose resolver answers from `names.table`."""

    async def resolver(host):
        return shared.table[host]

    async with aclosing(SharedWeb(resolver=resolver)) as shared:
        yield shared


def test_which_addresses_are_public():
    private = """127.0.0.1 10.1.2.3 172.16.0.9 192.168.1.9 169.254.1.1 100.64.0.1 0.0.0.0 224.0.0.1
        ::1 :: fe80::1 fec0::1 fd00::1 ff02::1 ::ffff:10.1.2.3 64:ff9b::a01:203 2002:a01:203::
        ::10.1.2.3"""
    assert list(filter(is_public, private.split())) == []
    assert all(map(is_public, [PUBLIC, f"::ffff:{PUBLIC}", f"64:ff9b::{PUBLIC}", "2606:2800::1"]))


@pytest.mark.parametrize("host", ["127.0.0.1", "[::ffff:127.0.0.1]", "inside.test", "both.test"])
async def test_a_private_host_is_refused(serve, open_web, names, host):
    server = serve(WebServer({"/": page()}))
    names.table = {"inside.test": ["127.0.0.1"], "both.test": ["127.0.0.1", PUBLIC]}
    web = await open_web({}, shared=names)
    with pytest.raises(UnreadableError, match="RESEARCH_ALLOW_HOSTS"):
        await web.read(server.url.replace("127.0.0.1", host))
    assert server.requests == []


async def test_a_redirect_cannot_lead_to_a_private_host_or_a_file(serve, open_web, tmp_path):
    private = serve(WebServer({"/": page()}))
    (file := tmp_path / "notes.txt").write_text("Private notes.", encoding="utf-8")
    server = serve(WebServer({"/host": redirect(private.url), "/file": redirect(file.as_uri())}))
    web = await open_web(server.variables)
    with pytest.raises(UnreadableError, match="not a public address"):
        await web.read(f"{server.url}/host")
    for url in (f"{server.url}/file", file.as_uri()):
        with pytest.raises(UnreadableError, match="only http and https"):
            await web.read(url)
    assert private.requests == []
    assert "/extract" not in [request.path for request in server.requests]


async def test_the_connection_goes_to_the_address_that_was_checked(serve, open_web, names):
    server = serve(WebServer({"/": page()}))
    names.table = {"wiki.test": ["127.0.0.1"]}  # no real resolver knows this name
    url = server.url.replace("127.0.0.1", "wiki.test")
    document = await (await open_web({}, shared=names, allow_hosts="Wiki.test")).read(url)
    assert document.source.url == f"{url}/"
    assert server.requests[-1].headers["host"] == url.removeprefix("http://")


async def test_behind_a_proxy_the_target_is_checked(serve, open_web, names):
    proxy = serve(WebServer({"/": page()}))
    direct = serve(WebServer({"/": page()}))
    names.table = {"outside.test": [PUBLIC], "inside.test": ["127.0.0.1"]}
    variables = {"http_proxy": proxy.url, "NO_PROXY": "a.test, 127.0.0.1"} | direct.variables
    web = await open_web(variables, shared=names)
    await web.read("http://outside.test/")
    await web.read(direct.url)
    with pytest.raises(UnreadableError, match="not a public address"):
        await web.read("http://inside.test/")
    targets = [request.target for request in proxy.requests]
    assert targets == ["http://outside.test/robots.txt", "http://outside.test/"]


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl to make a certificate")
async def test_a_certificate_is_checked_against_the_name(serve, open_web, names, monkeypatch):
    command = """openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2
        -subj /CN=right.test -addext subjectAltName=DNS:right.test -keyout key.pem -out cert.pem"""
    subprocess.run(command.split(), check=True, capture_output=True)
    monkeypatch.setenv("SSL_CERT_FILE", "cert.pem")
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain("cert.pem", "key.pem")
    server = serve(Server(in_turn(Response(status=404), Response(page().html))))
    server._http.socket = context.wrap_socket(server._http.socket, server_side=True)
    names.table = dict.fromkeys(["right.test", "wrong.test"], ("127.0.0.1",))
    web = await open_web({}, shared=names, allow_hosts=list(names.table))
    assert await web.read(server.url.replace("http://127.0.0.1", "https://right.test"))
    with pytest.raises(UnreadableError, match="CERTIFICATE_VERIFY_FAILED"):
        await web.read(server.url.replace("http://127.0.0.1", "https://wrong.test"))
