"""Command lines for the programs in tests/programs, and `tandem compare` on them."""

from driver import BUILD, line, load, tandem

PROGRAMS = BUILD / "tests" / "programs"


def program(*steps):
    return line(PROGRAMS / "scripted_program", *steps)


def suite(*cases, program="scripted_benchmark", **environment):
    """Each case is (name, behaviour, number)."""
    variables = [f"{name}={value}" for name, value in environment.items()]
    return line(*variables, PROGRAMS / program, *(word for case in cases for word in case))


def working(*cases, **environment):
    """As `suite`, for cases that do real work."""
    return suite(*cases, program="working_benchmark", **environment)


def compare(folder, *arguments, status=0, **options):
    """The finished process, and the gated rows by case name."""
    done = tandem("compare", "--json", folder / "results.json", *arguments, status=status, **options)
    rows = load(folder / "results.json")["comparisons"]
    return done, {row["case"].replace("/manual_time", ""): row for row in rows if row["gated"]}


def compare_suites(folder, *arguments, **options):
    return compare(folder, "--harness", "google-benchmark", *arguments, **options)[1]


def compare_programs(folder, *arguments, **options):
    (row,) = compare(folder, *arguments, **options)[1].values()
    return row


def verdicts(rows):
    return {name: row["verdict"] for name, row in rows.items()}
