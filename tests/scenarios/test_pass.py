"""The read-only pass over a site with no scenarios."""

import pytest
from support.sites import checked, rules_of, sitemap

LIVE = "https://shop.invalid"
ELSEWHERE = {"openapi": "3.0.0", "servers": [{"url": LIVE}], "paths": {"/a": {"get": {}}}}
UNKNOWN_ENCODING = b'<?xml version="1.0" encoding="utf8mb4"?><urlset/>'


def links(*hrefs):
    return "<h1>Shop</h1>" + "".join(f'<a href="{href}">link</a>' for href in hrefs)


def first_lines(result):
    return sorted((each.rule, each.message.split("\n")[0]) for each in result.findings)


def test_each_kind_of_fault_is_shown(serve, tmp_path):
    front = links("/gone", "terms#:~:text=always", "terms#nowhere", f"{LIVE}/new", "/round")
    server = serve(
        {
            "/sitemap.xml": sitemap(*(LIVE + path for path in ("/", "/terms", "/old", "/crash"))),
            "/": f'{front}<img src="/cat.png"><blockquote cite="/terms">We sell it</blockquote>',
            "/terms": "<p>We never sell it.<span hidden>always</span>",
            "/new": "<p>New",
            "/crash": (500, ""),
            "/round": (302, "", {"Location": "/round"}),
        }
    )
    result = checked(tmp_path, url=server.url)
    assert first_lines(result) == [
        ("link-broken", "/ links to #nowhere on /terms, which has no such anchor."),
        ("link-broken", "/cat.png answers 404, and is linked from /."),
        ("link-broken", "/gone answers 404, and is linked from /."),
        ("link-broken", "/round redirects without end, and is linked from /."),
        ("page-unlisted", "/new is not in the sitemap, and is linked from /."),
        ("passage-missing", "/ quotes 'We sell it' from /terms, which does not show it."),
        ("passage-missing", "/ quotes 'always' from /terms, which does not show it."),
        ("route-broken", "/crash answers 500, and /sitemap.xml advertises it."),
        ("route-broken", "/old answers 404, and /sitemap.xml advertises it."),
    ]
    assert all(f"curl -i {server.url}/" in each.message for each in result.findings)
    assert {each.outcome.value for each in result.findings} == {"refuted"}


def test_their_sound_twins_hold_and_the_pass_only_reads_its_own_origin(serve, tmp_path):
    other = serve({})
    front = links(
        *("docs", "docs/index.html#é", "docs/#:~:text=it's%20HERE", "#", "#top", "/app#made-later"),
        *("mailto:a@shop.invalid", "javascript:go()", "http://[", other.url, "/away", "/account"),
        *("/search?q=1", "/print", "/draft", "/private/a", "/big.zip", "/notes.txt"),
        "/cdn-cgi/l/email-protection#0a",
    )
    front += '<a rel="nofollow" href="/leave">x</a><form method="post" action="/buy"></form>'
    front += '<template><a href="/{{id}}">x</a></template>'
    docs = '<base href="/docs/"><p id="é">It&rsquo;s <b>here</b></p><a href="../app">x</a>'
    paths = {"/buy": {"post": {}}, "/items/{id}": {"get": {}}, "/me": {"get": {}}}
    paths["/cart"] = {"get": {"responses": {"404": {}}}}
    routes = {
        "/robots.txt": "User-agent: *\nDisallow: /private/",
        "/sitemap.xml": sitemap(LIVE, f"{LIVE}/docs/", f"{LIVE}/app"),
        "/openapi.json": {"openapi": "3.0.0", "paths": paths},
        "/": front,
        "/docs": (301, "", {"Location": "/docs/"}),
        "/docs/": docs,
        "/docs/index.html": docs,
        "/app": "<p>An app<script>draw()</script>",
        "/away": (302, "", {"Location": other.url}),
        "/account": (403, "<p>Sign in"),
        "/me": (401, ""),
        "/search": "<p>Results",
        "/print": f'<link rel="canonical" href="{LIVE}/docs/">',
        "/draft": '<meta name="robots" content="noindex">',
        "/private/a": "<p>Private",
        "/big.zip": (200, b"0" * 300_000, {"Content-Type": "application/zip"}),
        "/notes.txt": "Notes",
    }
    server = serve(routes)
    result = checked(tmp_path, {"refute.toml": "[scenarios]\nmax_body_mb = 0.1"}, url=server.url)
    assert (first_lines(result), result.outcome.value) == ([], "held")
    assert {each.method for each in server.seen} == {"GET"}
    assert (other.seen, server.count("/leave"), server.count("/buy")) == ([], 0, 0)
    assert server.count("/big.zip") == result.measurements["pass"]["passages"] == 1


def test_no_advertised_route_is_passed_over(serve, tmp_path):
    routes = {
        "/": "<p>Shop",
        "/sitemap.xml": sitemap(f"{LIVE}/", "https://www.shop.invalid/old"),
        "/openapi.json": {"openapi": "3.0.0", "paths": {"/cart": {"get": {}}}},
        "/cart": (405, ""),
    }
    assert first_lines(checked(tmp_path, url=serve(routes).url)) == [
        ("route-broken", "/cart answers 405, and /openapi.json advertises it."),
        ("route-broken", "/old answers 404, and /sitemap.xml advertises it."),
    ]


@pytest.mark.parametrize(
    ("robots", "markup"),
    [
        ("", "<![foo bar]><![ x ]>"),
        ("", f"&#{'9' * 5000};"),
        ("User-agent: *\nDisallow: //[x\nCrawl-delay: ²", ""),
    ],
    ids=["marked section", "character reference", "robots"],
)
def test_what_a_browser_puts_up_with_is_read(serve, tmp_path, robots, markup):
    server = serve({"/robots.txt": robots, "/": f"<p>{markup}{links('/gone')}"})
    assert rules_of(checked(tmp_path, url=server.url)) == ["link-broken"]


def test_a_site_without_end_stops_at_the_cap_and_does_not_hold(serve, tmp_path):
    calendar = {"/": lambda seen: links(f"/?day={int(seen.query.get('day', 0)) + 1}")}
    server = serve(calendar)
    result = checked(tmp_path, {"refute.toml": "[scenarios]\nmax_requests = 20"}, url=server.url)
    assert (rules_of(result), len(server.seen)) == (["request-cap-reached"], 20)


@pytest.mark.parametrize(
    ("routes", "rule"),
    [
        ({}, "nothing-to-check"),
        ({"*": "<p>Yes"}, "nothing-to-check"),
        ({"*": (401, "")}, "nothing-to-check"),
        ({"*": links("/a")}, "route-unchecked"),
        ({"/": "<p>", "/sitemap.xml": sitemap("/a"), "/a": (403, "")}, "route-unchecked"),
        ({"/": "<p>", "/openapi.json": ELSEWHERE}, "route-unchecked"),
        ({"/": links("/a"), "/a": (429, "")}, "route-unchecked"),
        ({"/": links("/a"), "/a": (400, "")}, "route-unchecked"),
        ({"/": "<p>", "/sitemap.xml": UNKNOWN_ENCODING}, "routes-unreadable"),
        ({"/": links("/a#:~:text=b"), "/a": '<script src="/"></script>'}, "route-unchecked"),
        ({"/": links("/a"), "/a": (None, b"")}, "connection-failed"),
        ({"/": links("/a"), "/a": "<p>", "/sitemap.xml": b"<urlset>"}, "routes-unreadable"),
    ],
)
def test_what_cannot_be_seen_is_unverified(serve, tmp_path, routes, rule):
    result = checked(tmp_path, url=serve(routes).url)
    assert (rules_of(result), result.outcome.value) == ([rule], "unverified")
