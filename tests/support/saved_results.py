"""Results files with chosen numbers, as input for `tandem report`."""

import json
import random

from driver import DATA, tandem

VERSION_1 = DATA / "results" / "version-1.json"
FORMATS = ["terminal", "json", "junit", "markdown", "html", "csv", "bencher", "github-benchmark"]

AWKWARD_NAMES = [
    "</script><script>document.title='broken'</script>", "<!--<script>", "<img src=x onerror=alert(1)>",
    "]]>", "a|b", "a\\|b", "`tick` ``twice``", "*star* _under_ [link](x) @someone #12 :smile:",
    "&amp; &#10;", "{0} {", '=HYPERLINK("x")', "+1", "-1", "@SUM(A1)", " =1",
    'comma, "quote"; semi', "naïve 排序 🙂", "__proto__",
]


def leaves(value, path=()):
    """Every value that holds no other, with the path to it."""
    if isinstance(value, (dict, list)) and value:
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from leaves(item, (*path, key))
    else:
        yield path, value


def comparison(case, change=0.0, verdict="unchanged", *, old_value=1000.0, rounds=8, **fields):
    noise = random.Random(case)
    old = [round(old_value * noise.gauss(1, 0.01), 3) for _ in range(rounds)]
    new = [round(value * (1 + change) * noise.gauss(1, 0.005), 3) for value in old]
    return {
        "benchmark": "parser", "case": case, "old": "baseline", "new": "current", "metric": "time",
        "unit": "ns", "gated": True, "threshold": 0.05, "verdict": verdict, "change": change,
        "interval": [change - 0.02, change + 0.02], "old_value": old_value,
        "new_value": old_value * (1 + change), "rounds": rounds, "schedule": "turns", "notes": [],
        "raw_rounds": {"old": old, "new": new, "old_first": [n % 2 == 0 for n in range(rounds)]},
        "narrowing": [{"rounds": n, "interval": [change - 0.02 * rounds / n, change + 0.02 * rounds / n]}
                      for n in range(3, rounds + 1, 1 + rounds // 20)],
    } | fields


def unmeasured(case, verdict, **fields):
    return comparison(case, verdict=verdict, rounds=0) | {
        "change": None, "interval": None, "old_value": None, "new_value": None} | fields


def benchmark(name="parser", shard=(1, 1), commit="a" * 40, **fields):
    return {"name": name, "variants": [{"name": "baseline", "commit": commit}, {"name": "current"}],
            "policy": {"shard": {"index": shard[0], "count": shard[1]}}} | fields


def save(path, comparisons, **fields):
    document = {"format": "tandem-results", "version": 1, "comparisons": comparisons} | fields
    path.write_text(json.dumps(document), encoding="utf-8")
    return path


def many_cases(count):
    """One in ten regressed, by more the later it comes."""
    return [comparison(f"BM_Case/{n}", 0.1 + n / count, "regressed", rounds=30, reproduce=f"compare {n}")
            if n % 10 == 0 else comparison(f"BM_Case/{n}", rounds=30) for n in range(count)]


def report(form, *arguments):
    """The text of a report, whatever the run's status."""
    return tandem("report", "--format", form, "--exit-zero", *arguments).stdout


def ladder_results(path, *climbs, **fields):
    """A benchmark for each climb: the changes of PGO, of both steps, and of BOLT alone, each within 2%."""
    steps = ["current", "fast-without-bolt", "fast"]
    pairs = [(0, 1), (0, 2), (1, 2)]
    rows = [comparison("run", change, benchmark=f"b{number}", old=steps[old], new=steps[new], **fields)
            for number, climb in enumerate(climbs) for change, (old, new) in zip(climb, pairs)]
    return save(path, rows, benchmarks=[
        benchmark(f"b{number}", ladder=steps, variants=[{"name": step} for step in steps])
        for number in range(len(climbs))])
