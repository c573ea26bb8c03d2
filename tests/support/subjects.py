"""Runs `tandem compare` on copies of tests/systems/subject.cpp, on any system."""

import shutil

from driver import BUILD, SUFFIX, load, tandem


def place_subject(folder, name="subject"):
    """Returns how a command line that runs in the folder names the copy."""
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(BUILD / "tests" / "systems" / f"subject{SUFFIX}", folder / f"{name}{SUFFIX}")
    return f"./{name}"


def compare(folder, *arguments, status=0, **options):
    """Returns all that it printed, and the rows."""
    done = tandem("compare", "--json", "results.json", *arguments, status=status, cwd=folder, **options)
    saved = folder / "results.json"
    return done.stdout + done.stderr, load(saved)["comparisons"] if saved.exists() else []
