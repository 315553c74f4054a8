"""A wheel's `surfheat` command. It is outside the package, so as to start without NumPy."""

import os
import signal
import sys


def main() -> None:
    # The program would inherit that Python ignores these.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    program = __file__.rpartition("/")[0] + "/surfheat/bin/surfheat"
    os.execv(program, [program, *sys.argv[1:]])
