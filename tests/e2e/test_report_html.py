"""The HTML report in a real browser, opened as a file."""

import os
import re
import shutil

import pytest
from driver import tandem
from saved_results import AWKWARD_NAMES, VERSION_1, benchmark, comparison, ladder_results, many_cases, save, unmeasured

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

    def resize(self, width, height):
        self.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride",
                                     {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": width < 600})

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
    browser.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})
    # Script errors, impossible coordinates and attempts to load anything all end up here.
    assert browser.get_log("browser") == []


def test_failures_come_first(page):
    page.open(VERSION_1)
    assert page.find("h1").text.startswith("Failed: 1 error, 2 regressed")
    assert "1a2b3c4d5e6f (merge base with origin/main)" in page.find("header").text
    assert page.names()[:2] == ["BM_Crash", "BM_Parse/64"]
    page.find(".row").click()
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
    for expected in 1, 0:
        page.find(".row").click()
        assert len(page.each(".details")) == expected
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


PHONE = (390, 664)
LONG_NAME = "BM_ZFlatIncreasingTableSize/1024"


def three_regressions(tmp_path, count=131, **fields):
    rows = [comparison(f"{LONG_NAME}/{n}", 0.2, "regressed", reproduce=f"tandem compare {n}") for n in range(3)]
    rows += [comparison(f"BM_Same/{n}") for n in range(count - 3)]
    return save(tmp_path / "r.json", rows + [comparison("BM_Same/0", 0.3, "regressed", metric="max-rss", gated=False)],
                **fields)


@pytest.mark.parametrize("size", [(1366, 650), PHONE])
@pytest.mark.parametrize("count", [10, 131, 923])
def test_every_failure_is_in_view(page, tmp_path, size, count):
    page.resize(*size)
    page.open(three_regressions(tmp_path, count, benchmarks=[benchmark()]))
    assert page.each(".row.fails", "e.getBoundingClientRect().bottom < innerHeight") == [True] * 3
    assert page.each("html", "e.scrollWidth") <= [size[0]]


def test_a_lone_failure_is_open(page, tmp_path):
    page.open(save(tmp_path / "r.json", [comparison("a", 0.2, "regressed"), comparison("b")]))
    assert len(page.each(".details")) == 1
    page.find(".row").click()
    page.browser.refresh()
    assert page.each(".details") == []


def test_the_address_holds_the_view_and_back_undoes_it(page, tmp_path):
    page.open(three_regressions(tmp_path, 400))
    page.find("#search").send_keys("Same/39")
    page.find('[data-sort="name"] button').click()
    page.find('[data-sort="name"] button').click()
    page.find(".row").click()
    names, link = page.names(), page.browser.current_url
    page.browser.get("about:blank")
    page.browser.get(link)
    assert page.names() == names and page.each(".open button") == ["BM_Same/396"]
    for _ in range(6):
        page.browser.back()
    assert page.each("#search", "e.value") == [""] and len(page.names()) == 250
    page.browser.forward()
    assert page.each("#search", "e.value") == ["Same/39"] and len(page.names()) == 8


def test_an_undecided_case_leads_with_its_cause_and_its_command_is_copied_by_keyboard(page, tmp_path):
    row = comparison("a", verdict="inconclusive", cause="the cause", notes=["the cause"], reproduce="tandem compare a")
    page.open(save(tmp_path / "r.json", [row]))
    page.find(".row button").send_keys("\n")
    details = page.find(".details").text
    assert details.startswith("Why it is undecided\nthe cause; within") and details.count("the cause") == 1
    webdriver.ActionChains(page.browser).send_keys("\t\t\n").perform()
    assert page.browser.switch_to.active_element == page.find(".copy")
    page.find("#search").send_keys(webdriver.Keys.CONTROL, "v")
    assert page.each("#search", "e.value") == ["tandem compare a"]


def test_dragging_over_figures_opens_nothing(page, tmp_path):
    page.open(three_regressions(tmp_path))
    webdriver.ActionChains(page.browser).drag_and_drop_by_offset(page.find(".change"), 150, 0).perform()
    assert page.each(".details") == []


def test_an_interval_that_leaves_the_plot_is_marked(page, tmp_path):
    page.open(save(tmp_path / "r.json", [comparison("wide", verdict="inconclusive",
                                                    interval=[-0.01, 4]), comparison("b")]))
    assert page.each(".cut", "e.className") == ["cut high"]


def test_the_chips_count_what_the_headline_does(page, tmp_path):
    page.open(three_regressions(tmp_path))
    assert page.each("#verdicts button") == ["3 regressed", "128 unchanged", "1 other metric"]
    assert "3 regressed, 128 unchanged; 1 other metric" in page.find("h1").text


def test_an_interrupted_run_says_so_first_and_has_no_mean(page, tmp_path):
    page.open(three_regressions(tmp_path, benchmarks=[benchmark(interrupted=True)]))
    assert "the rounds that it had" in page.find("header").text and page.each("#means") == []


def test_on_a_phone_names_stay_whole_and_labels_legible(page, tmp_path):
    page.resize(*PHONE)
    page.open(three_regressions(tmp_path))
    page.find(".row").click()
    assert page.find(".name button").size["height"] < 30
    assert min(page.each("svg text", "e.getBoundingClientRect().height")) >= 11


def test_a_history_is_a_chart_in_commit_order(page, tmp_path):
    rows = [comparison(case, step * rate, new=f"c{step}", at=f"c{step} Step") for step in (1, 2, 3)
            for case, rate in (("a", 0.01), ("b", -0.002))]
    page.open(save(tmp_path / "r.json", rows, benchmarks=[benchmark(view="history")]))
    assert page.each("#charts .label") == ["c1 Step", "c2 Step", "c3 Step"]
    for option, rises in (1, True), (3, False):
        page.find(f"#chart option:nth-child({option})").click()
        heights = page.each("#charts circle", "e.cy.baseVal.value")
        assert len(set(heights)) == 3 and heights == sorted(heights, reverse=rises)


def test_a_scan_has_a_line_for_each_side(page, tmp_path):
    rows = [comparison(f"N={n}", 0.5, "regressed", old_value=n, at=f"N={n}") for n in (10, 100, 1000)]
    page.open(save(tmp_path / "r.json", rows, benchmarks=[benchmark(view="scan")]))
    assert page.each("#charts .legend") == ["baseline", "current"] and len(page.each("#charts circle")) == 6


def test_the_ladder_comes_first_and_marks_the_step_to_ship(page, tmp_path):
    page.open(ladder_results(tmp_path / "r.json", (-0.03, -0.04, -0.01)))
    assert page.each("main > section", "e.id")[:2] == ["ladder", "comparisons"]
    assert page.each("#ladder strong")[:3] == ["PGO", "fast-without-bolt", "-3.0% [-5.0%, -1.0%] gain"]
    assert page.find("#ladder p").text.startswith("Ship PGO:")
