"""Run this to rewrite the command-line part of docs/reference.md from the built driver."""

from driver import SOURCE, tandem

REFERENCE = SOURCE / "docs" / "reference.md"
MARKER = "<!-- The rest is generated: python3 tests/support/reference.py -->\n"


def written_part():
    return REFERENCE.read_text(encoding="utf-8").partition(MARKER)[0]


def regenerated():
    return written_part() + MARKER + tandem("manual", "markdown").stdout


if __name__ == "__main__":
    REFERENCE.write_text(regenerated(), encoding="utf-8")
