"""Runs a command until it has so many children, prints their ids, and sends it alone SIGINT."""

import signal
import subprocess
import sys
import time
from pathlib import Path


def children_of(parent):
    found = []
    for status in Path("/proc").glob("[0-9]*/status"):
        try:
            if f"\nPPid:\t{parent}\n" in status.read_text():
                found.append(status.parent.name)
        except OSError:
            continue
    return found


# A test runner in the background may have left the signal ignored.
signal.signal(signal.SIGINT, signal.default_int_handler)
process = subprocess.Popen(sys.argv[2:])
while len(children := children_of(process.pid)) < int(sys.argv[1]):
    if process.poll() is not None:
        sys.exit("the command ended by itself")
    time.sleep(0.05)
process.send_signal(signal.SIGINT)
print(*children, sep="\n")
sys.exit(process.wait(60) == 0)
