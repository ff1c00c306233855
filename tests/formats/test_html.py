from pathlib import Path

import lxml.html
import pytest

from formats.addresses import passage_address
from formats.html import report_fragment, to_html
from tests.formats.samples import COLD, SALES, cite, rich
from tests.servers.chromium import find_chromium


@pytest.mark.parametrize(
    ("citation", "ending"),
    [
        (cite(1, COLD, page=4), "#page=4"),
        (cite(1, COLD, place="slide 3"), ""),
        (cite(1, "- Low-cost, `x` & more"), "#:~:text=Low%2Dcost%2C,%26%20more&text=Low%2Dcost%2C"),
    ],
)
def test_a_link_opens_the_source_at_the_passage(citation, ending):
    assert passage_address("https://example.org/a", citation) == f"https://example.org/a{ending}"


def test_sentences_and_citations_carry_their_ids():
    sentence = lxml.html.fromstring(report_fragment(rich())).find_class("claim")[0]
    assert sentence.get("data-source-ids") == "s2 s1"
    assert [each.get("data-passage-ids") for each in sentence.find_class("cite")] == [
        cite(1, SALES).passage_id,
        cite(2, COLD).passage_id,
    ]


def test_arabic_runs_from_the_right():
    assert '<article class="report" lang="ar" dir="rtl">' in to_html(rich(language="Arabic"))


async def test_a_citation_opens_by_pointer_keyboard_and_touch():
    playwright = pytest.importorskip("playwright.async_api", reason="needs Playwright")
    chromium = find_chromium()
    file = Path("report.html").absolute()
    file.write_text(to_html(rich()), encoding="utf-8")
    async with playwright.async_playwright() as driver:
        browser = await driver.chromium.launch(executable_path=chromium)
        page = await browser.new_page()
        seen = []
        page.on("console", lambda message: seen.append(message.text))
        page.on("request", lambda request: seen.append(request.url))
        await page.goto(file.as_uri())
        card = page.locator(".evidence:visible")
        await page.keyboard.press("Tab")
        assert SALES in await card.inner_text()
        await page.keyboard.press("Tab")
        assert "#:~:text=Heat" in await page.locator(":focus").get_attribute("href")
        await page.keyboard.press("Escape")
        assert await card.count() == 0
        await page.locator(".mark").first.hover()
        assert "2026 is not in the passage." in await card.inner_text()
        assert seen == [file.as_uri()]

        size = {"width": 360, "height": 740}
        phone = await browser.new_page(viewport=size, has_touch=True, is_mobile=True)
        await phone.goto(file.as_uri())
        await phone.locator(".marker").nth(1).tap()
        assert COLD in await phone.locator(".evidence:visible").inner_text()
        assert await phone.evaluate("document.documentElement.scrollWidth") == size["width"]
        await browser.close()
