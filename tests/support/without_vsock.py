"""Runs a command that cannot open AF_VSOCK sockets, which a network namespace may not confine."""

import errno
import os
import socket
import sys

import seccomp  # type: ignore[import]


def main() -> None:
    # System calls of any other ABI end the process, so the rule cannot be side-stepped through one.
    rules = seccomp.SyscallFilter(defaction=seccomp.ALLOW)
    family = seccomp.Arg(0, seccomp.MASKED_EQ, 0xFFFFFFFF, socket.AF_VSOCK)
    rules.add_rule(seccomp.ERRNO(errno.EAFNOSUPPORT), "socket", family)
    rules.add_rule(seccomp.ERRNO(errno.ENOSYS), "io_uring_setup")
    rules.load()
    os.execvp(sys.argv[1], sys.argv[1:])


if __name__ == "__main__":
    main()
