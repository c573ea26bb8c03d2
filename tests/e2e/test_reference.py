"""docs/reference.md names all that the code has, and nothing that it lacks."""

import re

import pytest
from driver import SOURCE, run
from regenerate import KEYWORDS, REFERENCE, generated_files, written_part

MODULES = SOURCE / "modules"
FUNCTIONS = sorted(name for path in MODULES.rglob("*.cmake")
                   for name in re.findall(r"^(?:function|macro)\((tandem_\w+)", path.read_text(), re.M))
SECTIONS = dict(re.findall(r"^### (tandem_\w+)\n(.*?)(?=^#)", written_part(), re.M | re.S))

# These pass between Tandem's own parts or steer its build, so the reference leaves them out.
INTERNAL_VARIABLES = {
    "TANDEM_BACKEND", "TANDEM_CTEST_RUN", "TANDEM_CTEST_WORDS", "TANDEM_LOCKS_HELD",
    "TANDEM_LAUNCH", "TANDEM_SEAT", "TANDEM_STATIC", "TANDEM_TRACE"}

# In place of the parser, this prints the keywords that a function asks it for.
KEYWORD_SPY = """
macro(_tandem_parse_arguments function)
  cmake_parse_arguments(spec "" "REST;OPERAND;OPERANDS" "OPTIONS;ONE;MANY" ${ARGN})
  message("${function} ${spec_OPTIONS} ${spec_ONE} ${spec_MANY} ${spec_REST}")
  return()
endmacro()
"""


def words(text):
    return set(re.findall(r"\b[A-Z][A-Z_]+\b", text))


@pytest.fixture(scope="module")
def accepted_keywords(tmp_path_factory):
    folder = tmp_path_factory.mktemp("keywords")
    (folder / "CMakeLists.txt").write_text("\n".join([
        "cmake_minimum_required(VERSION 3.22)", "project(keywords NONE)",
        "add_executable(Tandem::tandem IMPORTED)", f'include("{MODULES}/Tandem.cmake")', KEYWORD_SPY,
        *(f"{function}(name)" for function in FUNCTIONS), ""]))
    lines = run("cmake", "-S", folder, "-B", folder / "build").stderr.splitlines()
    return {line.split()[0]: words(line) for line in lines if line.startswith("tandem_")}


def first_cells(text):
    return "\n".join(re.findall(r"^\| (`.*?) \|", text, re.M))


def own_keywords(function):
    keywords = words(first_cells(SECTIONS[function]))
    if function == "tandem_add_benchmark":
        keywords |= set(re.findall(r"^\| `([A-Z_]+)", REFERENCE.read_text(encoding="utf-8").partition(
            "## Options of a comparison")[2], re.M))
    return keywords


def documented_keywords(function):
    borrowed = re.search(r"keywords\sof\s`(\w+)`, except ([^.]*)", SECTIONS[function])
    return own_keywords(function) | (own_keywords(borrowed[1]) - words(borrowed[2]) if borrowed else set())


def test_the_functions():
    assert "tandem_add_benchmark" in FUNCTIONS and sorted(SECTIONS) == FUNCTIONS


@pytest.mark.parametrize("function", FUNCTIONS)
def test_the_keywords(accepted_keywords, function):
    assert documented_keywords(function) == accepted_keywords[function]


def test_every_link_leads_somewhere():
    def anchors(page):
        prose = re.sub(r"```.*?```", "", page.read_text(encoding="utf-8"), flags=re.S)
        titles = re.findall(r"^#+ (.*)", prose, re.M)
        return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles}

    links = [(page, *target.partition("#")[::2]) for page in [SOURCE / "README.md", *REFERENCE.parent.glob("*.md")]
             for target in re.findall(r"\]\((?!http)([^)\s]+)\)", page.read_text(encoding="utf-8"))]
    assert len(links) > 50
    assert [f"{page.name}: {path}#{anchor}" for page, path, anchor in links
            if not (found := page.parent / path if path else page).exists()
            or (anchor and anchor not in anchors(found))] == []


def test_the_variables():
    files = [SOURCE / "cmake" / "Subproject.cmake", *(SOURCE / "src").rglob("*"), *MODULES.rglob("*")]
    code = "\n".join(path.read_text(encoding="utf-8") for path in files if path.is_file())
    documented = first_cells(written_part())
    variable = re.compile(r"(?:\b|(?<=-D))TANDEM_[A-Z_]+")
    assert set(variable.findall(documented)) == set(variable.findall(code)) - INTERNAL_VARIABLES


@pytest.mark.parametrize("path", [REFERENCE, KEYWORDS], ids=lambda path: path.name)
def test_generated_files_are_up_to_date(path):
    assert path.read_text(encoding="utf-8") == generated_files()[path], "build the target `regenerate`"
