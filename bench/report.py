"""Tables on standard output, progress on standard error."""

import sys
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def header(*titles: str) -> None:
    print()
    row(*titles)
    print("|---" * len(titles) + "|", flush=True)


def percent_change(ratio: float) -> str:
    return f"{(ratio - 1) * 100:+.1f}%"


def progress(items: Sequence[Item], label: str) -> Iterator[Item]:
    """Rewrites one line on a terminal, and adds one now and then to a log."""
    in_place = sys.stderr.isatty()
    shown = time.monotonic()
    for done, item in enumerate(items):
        if in_place or time.monotonic() - shown > 30:
            shown = time.monotonic()
            end = "\033[K\r" if in_place else "\n"
            print(f"{label}: {done} of {len(items)}", end=end, file=sys.stderr, flush=True)
        yield item
    if in_place:
        print(end="\033[K", file=sys.stderr, flush=True)


def parallel_map(
    work: Callable[[Item], Outcome], items: Sequence[Item], jobs: int | None, label: str
) -> list[Outcome]:
    pool = ThreadPoolExecutor(jobs)
    try:
        futures = [pool.submit(work, item) for item in items]
        return [future.result() for future in progress(futures, label)]
    finally:
        pool.shutdown(cancel_futures=True)
