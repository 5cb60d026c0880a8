"""Reading a site as a browser and a crawler do."""

import gzip
import html
from urllib.parse import quote

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.sites import site_at, sitemap

from refute.scenarios.internal import page, passages
from refute.scenarios.internal.address import Address
from refute.scenarios.internal.reply import Headers, Reply, Request
from refute.scenarios.internal.trail import Trouble

quickly = settings(max_examples=40, derandomize=True, deadline=None, database=None)
WORDS = st.lists(st.text("abé<&>-,'%", min_size=1, max_size=5), min_size=1, max_size=6)


def text_of(content, kind="text/html"):
    content = content.encode() if isinstance(content, str) else content
    headers = Headers([("Content-Type", kind)])
    return page.read(Reply(200, headers, content, "", 0, _request=Request("GET", "/"))).text


@pytest.mark.parametrize(
    ("markup", "shown"),
    [
        ("<p>It&#39;s a <em>sh</em>op&nbsp;&amp;\n  more</p>", "It's a shop & more"),
        ("<h1>One</h1><p>two<br>three<td>a<td>b", "One two three a b"),
        ("<!doctype html><head><title>T</title><style>p{}</style><body>x<!-- c -->", "x"),
        ("a<script>b</script><template>c</template><noscript>d</noscript>", "a"),
        ('<i hidden>a</i><i style="color:red; display: none">b</i><dialog>c</dialog>d', "d"),
        ("<ul><li hidden>a<li>b</ul><p hidden>c<p>d", "b d"),
        ("hy&shy;phen e\u0301 &amp;lt;", "hyphen é &lt;"),
        ('<meta charset="iso-8859-1">caf\xe9 \x93'.encode("latin-1"), "café \u201c"),
        ("<p>é".encode("utf-16"), "é"),
        ("<b>" * 3000 + "deep", "deep"),
    ],
    ids=range(10),
)
def test_text_is_what_a_browser_shows(markup, shown):
    assert text_of(markup) == shown


def test_plain_text_has_no_markup():
    assert text_of("a <b> &amp;\nc", "text/plain") == "a <b> &amp; c"


@quickly
@given(WORDS)
def test_escaped_words_come_back_and_their_fragment_resolves(words):
    shown = text_of("".join(f"<p>{html.escape(word)}</p>" for word in words))
    assert shown == " ".join(words)
    directive = quote(" ".join(words[1:] or words), safe="").replace("-", "%2D")
    assert passages.has_fragment(shown, directive)
    assert not passages.has_fragment(shown, f"{directive}z")


@pytest.mark.parametrize(
    ("directive", "found"),
    [
        ("MOUNTAIN%20ranger", True),
        ("mountain%20range", False),
        ("cafe", True),
        ("An,today", True),
        ("today,An", False),
        ("impressive-,mountain,-ranger", True),
        ("An-,mountain", False),
        ("mountain,-today", False),
        ("%E6%9C%AC", True),
        ("", False),
        ("a,b,c", False),
    ],
)
def test_a_text_fragment_matches_whole_words_in_order(directive, found):
    text = "An impressive mountain ranger, at the café today. 日本語"
    assert passages.has_fragment(text, directive) is found


def test_a_quotation_may_have_gaps_and_not_other_words():
    text = "We don\u2019t sell data, and we never will."
    assert passages.has_quote(text, '"we don\'t sell [your] data ... never will"')
    assert not passages.has_quote(text, "we never will ... sell data")
    assert not passages.has_quote(text, "we do sell data")
    assert not passages.has_quote(text, "...")


@quickly
@given(st.text("/\\:.@?#[]% a1\t") | st.text("/.@a").map("http://127.0.0.1:8".__add__))
def test_any_link_gives_a_target_on_the_site_or_none(link):
    target = Address("http", "127.0.0.1", 8).resolve("/a/b", link)
    assert target is None or (target.startswith("/") and not set(target) & set(" \t#"))


def test_routes_come_from_indexes_and_gzip_as_paths_on_the_site_under_test(serve):
    live = serve({})
    image = b'<i:image xmlns:i="i"><i:loc>%s/cat.png</i:loc></i:image></url>' % live.url.encode()
    server = serve(
        {
            "/robots.txt": f"User-agent: *\r\nsitemap: {live.url}/all.xml\r\n",
            "/all.xml": sitemap(f"{live.url}/a.gz", "/b.xml", "/all.xml", kind="sitemapindex"),
            "/a.gz": gzip.compress(sitemap(live.url, f" {live.url}/é?a=1&amp;b=2\n")),
            "/b.xml": b"\xef\xbb\xbf"
            + sitemap(f"{live.url}/b", f"{live.url}/", "http://blog.invalid/x").replace(
                b"</url>", image
            ),
        }
    )
    assert site_at(server.url)[0].routes() == ["/", "/%C3%A9?a=1&b=2", "/b"]
    assert live.seen == []


@pytest.mark.parametrize(
    ("served", "mounted", "routes"),
    [
        ("/a", "", ["/", "/a"]),
        ("/manual/a", "", ["/manual/", "/manual/a"]),
        ("/manual/a", "/manual", ["/", "/a"]),
        ("/preview/a", "/preview", ["/", "/a"]),
    ],
)
def test_a_site_published_in_a_folder_is_found_where_it_is_now(serve, served, mounted, routes):
    listed = sitemap("https://shop.invalid/manual/", "https://shop.invalid/manual/a")
    server = serve({f"{mounted}/sitemap.xml": listed, served: "A"})
    assert site_at(server.url + mounted)[0].routes() == routes


OPENAPI = """
openapi: 3.1.0
servers: [{url: "https://shop.invalid/{v}", variables: {v: {default: v1}}}]
components: {parameters: {q: {name: q, in: query, required: true}}}
paths:
  x-note: ours
  /items: {get: {}}
  /items/{id}: {get: {}}
  /search: {get: {parameters: [{$ref: "#/components/parameters/q"}]}}
  /buy: {post: {}}
"""


def test_routes_from_openapi_are_those_that_a_bare_get_can_fetch(serve):
    site, _ = site_at(serve({"/openapi.yaml": OPENAPI, "*": "<p>An app's shell"}).url)
    assert site.routes() == ["/v1/items"]
    assert site.routes(everything=True) == ["/v1/items", "/v1/items/{id}", "/v1/search", "/v1/buy"]


@pytest.mark.parametrize(
    "broken",
    [
        sitemap("/a")[:-5],
        sitemap("/gone.xml", kind="sitemapindex"),
        b'<!DOCTYPE u [<!ENTITY a "b">]><urlset>&a;</urlset>',
        gzip.compress(sitemap(*["/a"] * 5000)),
        (500, ""),
    ],
    ids=["cut", "part-missing", "entities", "bomb", "error"],
)
def test_a_sitemap_that_cannot_be_read_is_not_an_empty_one(serve, broken):
    site, _ = site_at(serve({"/sitemap.xml": broken}).url, max_body=9999)
    with pytest.raises(Trouble, match="Cannot read /"):
        site.routes()


def test_passages_are_looked_for_on_the_site_under_test(serve):
    cites = '<a href="https://shop.invalid/terms#:~:text=never%20sell">a</a><q cite="terms">{}</q>'
    routes = {
        "/sitemap.xml": sitemap("https://shop.invalid/terms"),
        "/terms": "<p>We never <b>sell</b> data.<script>always</script>",
        "/true": cites.format("We never sell"),
        "/false": cites.format("always"),
        "/none": "<p>",
    }
    site, _ = site_at(serve(routes).url)
    site.check_passages("/true")
    site.check_passage("https://shop.invalid/terms#:~:text=We,data", "sell data")
    for path, cause in (("/false", "passage 'always'"), ("/none", "cites no passage")):
        with pytest.raises(AssertionError, match=cause):
            site.check_passages(path)
    with pytest.raises(AssertionError, match="passage 'lend'"):
        site.check_passage("/terms#:~:text=sell&text=lend")


def test_a_page_must_be_in_every_list_by_its_whole_name(serve):
    routes = {
        "/sitemap.xml": sitemap("https://shop.invalid/a/", "https://shop.invalid/ab"),
        "/llms.txt": "- [A](https://shop.invalid/a): first\n- [B](/ab).",
        "/feed": (200, b'{"items": [{"url": "https:\\/\\/shop.invalid\\/ab"}]}'),
        "/index": '<a href="a/index.html">A</a> /ab',
    }
    site, _ = site_at(serve(routes).url)
    site.check_listed("/a", "/ab", also="/llms.txt")
    with pytest.raises(AssertionError) as raised:
        site.check_listed("/a", "/ab", "/b", also=["/feed", "/index"])
    assert str(raised.value).split("\n") == [
        "/b is not in the sitemap.",
        "/a, /b are not in /feed.",
        "/ab, /b are not in /index.",
    ]
