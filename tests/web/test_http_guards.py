"""Who is answered, and how much may be sent. Every request here goes to a server that the tests started."""

import http.client

import pytest

from paremia.errors import InputError
from paremia.web import limits
from paremia.web.server import serve

VERDICT = {"a": "fr-01", "b": "en-02", "verdict": "accept", "reviewer": "stranger"}


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "elsewhere.example"},
        {"Host": "localhost.elsewhere.example:8765"},
        {"Host": "elsewhere.example", "Origin": "http://elsewhere.example"},
        {"Origin": "https://elsewhere.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
    ],
    ids=str,
)
def test_another_site_can_neither_read_nor_write(served, headers):
    assert served.get("/api/statements", headers=headers).status_code == 403
    assert served.post("/api/verdicts", json=VERDICT, headers=headers).status_code == 403
    assert served.get("/api/verdicts", params={"reviewer": "stranger"}).json()["total"] == 0


@pytest.mark.parametrize("host", ["localhost:9000", "LOCALHOST", "[::1]:8765", "[::1]"])
def test_loopback_names_pass_on_any_port_as_through_a_tunnel(served, host):
    assert served.get("/api/collection", headers={"Host": host, "Origin": f"http://{host.lower()}"}).status_code == 200


def test_a_link_from_anywhere_opens_the_page_under_a_strict_policy(served):
    page = served.get("/", headers={"Sec-Fetch-Site": "cross-site"})
    policy = page.headers["Content-Security-Policy"]
    assert (page.status_code, served.token) == (200, None)
    assert "default-src 'none'" in policy and "frame-ancestors 'none'" in policy and "unsafe" not in policy
    assert served.get("/static/%2e%2e/app.py").status_code == 404
    assert served.get("/static/%00").status_code == 404


def test_any_other_address_needs_a_token_and_a_name(start_server):
    server = start_server(host="0.0.0.0")
    for headers in ({}, {"Authorization": "Bearer wrong"}, {"Authorization": "Bearer é".encode()}):
        assert {server.get(path, headers=headers).status_code for path in ("/api/verdicts", "/openapi.json")} == {401}
    own = {"Authorization": f"Bearer {server.token}", "Host": "library.example"}
    assert server.get("/api/collection", headers=own).json()["reviewer"] is None
    assert server.get("/api/collection", headers=own | {"Origin": "http://elsewhere.example"}).status_code == 403
    assert "reviewer's name" in server.post("/api/verdicts", json=VERDICT | {"reviewer": " "}, headers=own).text


@pytest.mark.parametrize(("path", "limit"), [("uploads", limits.UPLOAD_BYTES), ("verdicts", limits.REQUEST_BYTES)])
def test_a_stated_length_past_the_limit_is_refused_before_the_body_is_sent(served, path, limit):
    connection = http.client.HTTPConnection("127.0.0.1", served.port, timeout=60)
    connection.request("POST", f"/api/{path}", headers={"Content-Length": str(limit + 1)})
    answer = connection.getresponse()
    assert (answer.status, f"{limit >> 20} MB" in answer.read().decode()) == (413, True)
    connection.close()


def test_a_chunked_body_is_counted(served):
    megabyte = b" " * (1 << 20)
    answer = served.post("/api/verdicts", content=iter([megabyte, b"{}"]), headers={"Content-Type": "application/json"})
    assert answer.status_code == 413
    opening = b'--cut\r\nContent-Disposition: form-data; name="file"; filename="large.csv"\r\n\r\n'
    chunks = iter([opening, *[megabyte] * (limits.UPLOAD_BYTES >> 20), b"\r\n--cut--\r\n"])
    answer = served.post("/api/uploads", content=chunks, headers={"Content-Type": "multipart/form-data; boundary=cut"})
    assert answer.status_code == 413


def test_serve_says_why_it_cannot_start(served, tmp_path):
    with pytest.raises(InputError, match="another --port"):
        serve(tmp_path / "new", port=served.port)
    with pytest.raises(InputError, match="16 to 200"):
        serve(tmp_path / "new", token="secret")
    assert not (tmp_path / "new").exists()
