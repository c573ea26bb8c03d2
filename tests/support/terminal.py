"""A command that runs on a terminal of its own."""

import contextlib
import os
import pty
import re
import select
import subprocess
import time

from driver import environment

PATIENCE = 300


class Terminal:
    def __init__(self, *argv, **variables):
        self.screen, terminal = pty.openpty()
        kept = {name: value for name, value in environment(TERM="xterm").items() if name != "NO_COLOR"}
        self.process = subprocess.Popen(argv, stdout=terminal, stderr=terminal, env=kept | variables)
        os.close(terminal)
        self.shown = b""

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        os.close(self.screen)

    def wait_for(self, pattern):
        deadline = time.monotonic() + PATIENCE
        while not re.search(pattern, self.shown):
            assert time.monotonic() < deadline and self.read(), self.shown

    def read(self):
        assert select.select([self.screen], [], [], PATIENCE)[0], self.shown
        more = b""
        with contextlib.suppress(OSError):
            more = os.read(self.screen, 65536)
        self.shown += more
        return more

    def finish(self):
        """The exit status, and what followed the last erasing of the status lines."""
        while self.read():
            pass
        return self.process.wait(), self.shown.rsplit(b"\x1b[J", 1)[1]
