"""The manual page and the completion scripts, in the programs that read them."""

import os
import pty
import re
import select
import shutil
import subprocess

import pytest
from driver import environment, line, run, tandem


def manual(kind, folder, needs, name="tandem"):
    if not shutil.which(needs):
        pytest.skip(f"needs {needs}")
    (folder / name).write_text(tandem("manual", kind).stdout)
    return folder / name


def test_the_manual_page_is_clean_roff_and_has_every_option(tmp_path):
    done = run("groff", "-man", "-ww", "-Tascii", "-P-cbu", "-rLL=500n", manual("man", tmp_path, "groff"))
    assert done.stderr == ""
    sections = dict(re.findall(r"^   tandem (\S+)(.*?)(?=^ {0,3}\S)", done.stdout, re.M | re.S))
    assert list(sections) == re.findall(r"^  (\S+)", tandem("--help").stdout, re.M)
    for command, text in sections.items():
        usage = tandem(command, "--help").stdout
        options = set(re.findall(r"^  (?:-\w,)?(--?[\w-]+)", usage, re.M)) - {"--help"}
        assert options <= set(re.findall(r"--?[\w-]+", text)), command


COMPLETIONS = [
    ("rep", "report"),
    ("compare --thr", "--threshold"),
    ("compare --harness goo", "google-benchmark"),
    ("compare --schedule sh", "shared"),
    ("report -f mark", "markdown"),
    ("manual ba", "bash"),
]


@pytest.mark.parametrize("typed, expected", COMPLETIONS)
def test_fish_completes(tmp_path, typed, expected):
    script = manual("fish", tmp_path, "fish")
    offers = run("fish", "--no-config", "-c", f"function tandem; end; source {line(script)}; "
                 f"complete -C 'tandem {typed}'", env={"HOME": tmp_path}, cwd=tmp_path).stdout
    assert [offer.split("\t")[0] for offer in offers.splitlines()] == [expected]


@pytest.mark.parametrize("shell, name, setup", [
    (["bash", "--norc"], "tandem", ". ./tandem"),
    (["zsh", "-f"], "_tandem", "fpath=($PWD $fpath); autoload compinit; compinit -u -D"),
])
def test_tab_completes_at_a_prompt(tmp_path, shell, name, setup):
    manual(shell[0], tmp_path, shell[0], name)
    (tmp_path / "results.json").touch()
    cases = COMPLETIONS + [("report res", "results.json"), ("compare --json res", "results.json"),
                           ("report --format=ht", "--format=html"), ("compare --rounds res", "res")]
    keyboard, terminal = pty.openpty()
    process = subprocess.Popen(["setsid", "--ctty", *shell, "-i"], stdin=terminal, stdout=terminal,
                               stderr=terminal, cwd=tmp_path,
                               env=environment(HOME=tmp_path, TERM="vt100", PS1="prompt> "))

    def wait_for_prompt():
        screen = b""
        while not re.search(rb"(\A|\n)[^\n]*prompt> ", screen):
            assert select.select([keyboard], [], [], 120)[0], screen
            screen += os.read(keyboard, 4096)

    try:
        wait_for_prompt()
        record_last_word = 'tandem() { echo "${@: -1}" >>typed; }'
        for keys in [setup, record_last_word] + [f"tandem {text}\t" for text, _ in cases]:
            os.write(keyboard, keys.encode() + b"\n")
            wait_for_prompt()
        os.write(keyboard, b"exit\n")
        process.wait(120)
    finally:
        process.kill()
        os.close(keyboard)
        os.close(terminal)
    assert (tmp_path / "typed").read_text().split() == [expected for _, expected in cases]


def test_an_unknown_kind_is_refused():
    assert "choose from: bash" in tandem("manual", "bsh", status=2).stderr
    tandem("manual", status=2)
