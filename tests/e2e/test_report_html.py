"""The HTML report in a real browser, opened as a file."""

import os
import re
import shutil

import pytest
from driver import tandem
from saved_results import AWKWARD_NAMES, VERSION_1, comparison, many_cases, save, unmeasured

webdriver = pytest.importorskip("selenium.webdriver")
service = pytest.importorskip("selenium.webdriver.chrome.service")

FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
         "--disable-component-update", "--disable-sync", "--window-size=1300,900"]


class Page:
    def __init__(self, browser, folder):
        self.browser = browser
        self.file = folder / "report.html"

    def open(self, results):
        tandem("report", results, "--exit-zero", "--output", self.file)
        self.browser.get(self.file.as_uri())

    def find(self, selector):
        return self.browser.find_element("css selector", selector)

    def each(self, selector, expression="e.textContent"):
        script = f"return [...document.querySelectorAll(arguments[0])].map((e) => {expression})"
        return self.browser.execute_script(script, selector)

    def names(self):
        return self.each(".name button")

    def choose(self, select, value):
        self.find(f'#{select} option[value="{value}"]').click()


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    if not (shutil.which("chromium") and shutil.which("chromedriver")):
        pytest.skip("needs chromium and chromedriver")
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for flag in FLAGS + [f"--user-data-dir={tmp_path_factory.mktemp('profile')}"]:
        options.add_argument(flag)
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    with webdriver.Chrome(service=service.Service(shutil.which("chromedriver")), options=options) as chromium:
        yield chromium


@pytest.fixture
def page(browser, tmp_path):
    yield Page(browser, tmp_path)
    # Script errors, impossible coordinates and attempts to load anything all end up here.
    assert browser.get_log("browser") == []


def test_failures_come_first_and_the_first_is_open(page):
    page.open(VERSION_1)
    assert page.find("h1").text.startswith("Failed: 1 error, 2 regressed")
    assert "1a2b3c4d5e6f (merge base with origin/main)" in page.find("header").text
    assert page.names()[:2] == ["BM_Crash", "BM_Parse/64"]
    assert "assertion failed: n < size" in page.find(".details").text
    assert page.each("[src], [href]") == []


def test_the_forest_plot_places_intervals_against_the_band(page, tmp_path):
    page.open(save(tmp_path / "r.json", [comparison("slow", 9.0, "regressed"), comparison("same"),
                                         comparison("fast", -0.1, "improved")]))
    edges = "[e.getBoundingClientRect().left, e.getBoundingClientRect().right]"
    (left, right), (slow, fast, same) = page.each(".forest .band", edges)[0], page.each(".whisker", edges)
    assert fast[1] < left < same[0] < same[1] < right < slow[0]
    assert right - left > 30


def test_a_row_opens_to_its_evidence_by_keyboard_and_closes_by_mouse(page):
    page.open(VERSION_1)
    page.find(".row").click()
    assert page.each(".details") == []
    page.find(".row:nth-child(2) button").send_keys("\n")
    assert page.browser.switch_to.active_element.get_attribute("aria-expanded") == "true"
    old, new = (page.each(f"circle.{side}", "e.cy.baseVal.value") for side in ("old", "new"))
    assert len(old) == len(new) == 12 and max(new) < min(old)
    assert page.find(".funnel").is_displayed()
    for text in "src/parser.cpp:42", "(appeared)", "page-faults", "its samples are short", "tandem compare":
        assert text in page.find(".details").text


def test_filters_combine(page):
    page.open(VERSION_1)
    page.find('[data-verdict="improved"]').click()
    assert page.names() == ["BM_Escape", "zip"]
    page.choose("benchmark", "=parser")
    assert page.names() == ["BM_Escape"]
    page.find('[data-verdict="improved"]').click()
    page.find("#search").send_keys("parse/ 64")
    assert len(page.names()) == 2
    page.choose("metric", "all")
    assert len(page.names()) == 3
    page.choose("metric", "=score")
    assert page.find("#shown").text == "Nothing matches."


def test_sorting_keeps_rows_without_a_figure_last(page):
    page.open(VERSION_1)
    for first in "+40.0%", "-31.0%":
        page.find('[data-sort="change"] button').click()
        changes = page.each(".change")
        assert changes[0] == first and changes[-4:] == [""] * 4
    page.find('[data-sort="name"] button').click()
    assert page.names() == sorted(page.names())


def test_means_and_pgo(page):
    page.open(VERSION_1)
    assert "+1.7% 5 4" in page.find("#means").text
    for text in "41 functions in 3 files", "+18.0%", "longest_match", "src/zip.c:88", "Never trained (2)":
        assert text in page.find("#pgo").text


def test_names_stay_text(page, tmp_path):
    rows = [comparison(name, benchmark=name, metric=name, notes=[name], new=name) for name in AWKWARD_NAMES]
    page.open(save(tmp_path / "r.json", rows))
    page.each(".row", "e.click()")
    assert page.names() == AWKWARD_NAMES
    assert page.each(".details li:last-child") == AWKWARD_NAMES
    assert len(page.each("script, img")) == 2 and page.browser.title.startswith("Tandem: Passed")


def test_degenerate_figures_still_draw(page, tmp_path):
    rows = [comparison("zero", old_value=0, threshold=0, interval=[0, 0]), comparison("gone", -1, "improved"),
            comparison("vast", 1e300, "regressed", old_value=1e-200), comparison("long", rounds=1000),
            comparison("open", verdict="inconclusive", rounds=1, interval=None), unmeasured("none", "error")]
    page.open(save(tmp_path / "r.json", rows))
    page.each(".row:not(.open)", "e.click()")
    assert len(page.each(".details")) == 6 and len(page.each(".unbounded")) == 1
    assert not re.search("NaN|Infinity|undefined", page.find("main").get_attribute("innerHTML"))


def test_two_thousand_cases_are_laid_out_in_parts_and_all_searched(page, tmp_path):
    page.open(save(tmp_path / "r.json", many_cases(2000)))
    assert page.find("#shown").text == "Showing 250 of 2000." and page.file.stat().st_size < 3e6
    page.find("#more").click()
    assert len(page.names()) == 500
    page.find("#search").send_keys("/1999")
    assert page.names() == ["BM_Case/1999"]


def luminance(colour):
    channels = [int(number) / 255 for number in re.findall(r"\d+", colour)[:3]]
    linear = [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in channels]
    return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]


@pytest.mark.parametrize("scheme", ["dark", "light"])
def test_text_is_legible_in_both_schemes(page, scheme):
    page.browser.execute_cdp_cmd("Emulation.setEmulatedMedia",
                                 {"features": [{"name": "prefers-color-scheme", "value": scheme}]})
    page.open(VERSION_1)
    ground = luminance(page.find("section").value_of_css_property("background-color"))
    assert (ground < 0.1) == (scheme == "dark")
    for colour in set(page.each("td, th, small", "getComputedStyle(e).color")):
        darker, lighter = sorted([ground, luminance(colour)])
        assert (lighter + 0.05) / (darker + 0.05) >= 4.5, colour


def test_without_scripts_the_plain_table_shows(page):
    page.browser.execute_cdp_cmd("Emulation.setScriptExecutionDisabled", {"value": True})
    try:
        page.open(VERSION_1)
        assert "+10.2% [+8.2%, +12.2%]" in page.find("#plain").text
        assert not page.find("main").is_displayed()
    finally:
        page.browser.execute_cdp_cmd("Emulation.setScriptExecutionDisabled", {"value": False})
