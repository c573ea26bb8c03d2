"""Speaks one generation of Swift's benchmark driver, strictly, and prints chosen times.

A program that calls `main` names the generation and each test's microseconds (None: unsupported).
"""

import os
import sys

FLAGS = {
    "2016": {"--list", "--num-samples", "--num-iters", "--iter-scale", "--delim", "--run-all"},
    "2017": {"--list", "--num-samples", "--num-iters", "--iter-scale", "--delim", "--tags"},
    "2018": {"--list", "--num-samples", "--num-iters", "--sample-time", "--delim", "--tags"},
    "2022": {"--list", "--num-samples", "--num-iters", "--sample-time", "--json", "--tags"},
}
LISTINGS = {
    "2016": ("Enabled Tests:", "    {name}"),
    "2017": ("Enabled Tests,Tags", "{name},[api, String]"),
    "2018": ("#,Test,[Tags]", "{number},{name},[api, String]"),
    "2022": ("# Test [Tags]", "{number} {name} [api, String]"),
}


def print_json(tests, count):
    if os.environ.get("SWIFT_DETERMINISTIC_HASHING") != "1":
        os.abort()
    for number, name, time in tests:
        samples = "" if time is None else f', "samples":{[float(time)] * count}, "iters":20'
        print(f'{{ "number":{number}, "name":"{name}"{samples} }}')


def print_table(tests, count, generation):
    unit = "μs" if generation == "2018" else "us"
    print("#,TEST,SAMPLES", *(f"{name}({unit})" for name in ("MIN", "MAX", "MEAN", "SD", "MEDIAN")), sep=",")
    for number, name, time in tests:
        print(number, name, *(["Unsupported"] if time is None else [count, time, time, time, 0, time]),
              sep=",")
    print()
    print(f"Total performance tests executed: {len(tests)}" if generation == "2018" else "Totals,1,1,1,1,0,0")


def main(generation, times):
    with open(sys.argv[0] + ".calls", "a", encoding="utf-8") as calls:
        print(os.environ.get("LD_LIBRARY_PATH"), *sys.argv[1:], sep="\t", file=calls)
    flags = dict(word.partition("=")[::2] for word in sys.argv[1:] if word.startswith("-"))
    for flag in flags.keys() - FLAGS[generation]:
        sys.exit(f"error: unsupported argument '{flag}'")
    named = [word for word in sys.argv[1:] if not word.startswith("-")]
    tests = [(number, name, times[name]) for number, name in enumerate(sorted(times), 1)
             if not named or name in named or str(number) in named]
    if "--list" in flags:
        heading, entry = LISTINGS[generation]
        print(heading, *(entry.format(number=number, name=name) for number, name, _ in tests), sep="\n")
    elif not flags.keys() & {"--sample-time", "--num-iters"}:
        sys.exit("each sample would take a second")
    elif generation == "2022":
        print_json(tests, int(flags.get("--num-samples", 1)))
    else:
        print_table(tests, int(flags.get("--num-samples", 1)), generation)
