"""Fetches the sources of Debian's packages, from wherever apt gets its binaries. Needs no root."""

import re
import shutil
from pathlib import Path

from .toolchain import Toolchain, run

APT = Path("/etc/apt")
DEBIAN_12, DEBIAN_13 = "bookworm", "trixie"


def apt_with_sources(folder: Path, release: str) -> list[str]:
    """Debian lists no sources by default, so apt gets lists of its own."""
    command = ["apt-get", "-qq"]
    for name, path in (
        ("Etc::SourceList", "/dev/null"),
        ("Etc::SourceParts", folder / "parts"),
        ("State::Lists", folder / "lists"),
        ("Cache", folder),
    ):
        command += ["-o", f"Dir::{name}={path}"]
    if not list(folder.glob("lists/*Sources*")):
        (folder / "lists/partial").mkdir(parents=True, exist_ok=True)
        (folder / "parts").mkdir(exist_ok=True)
        for path in (*APT.glob("sources.list"), *APT.glob("sources.list.d/debian.sources")):
            text = re.sub(r"^(Types: )?deb(?=\s)", r"\1deb-src", path.read_text(), flags=re.M)
            (folder / "parts" / path.name).write_text(text.replace(DEBIAN_12, release))
        run([*command, "update"])
    return command


def unpack_source(
    tools: Toolchain, package: str, destination: Path, release: str = DEBIAN_12
) -> None:
    """The download is kept in the corpus."""
    folder = tools.corpus / "sources" / release / package
    if not list(folder.glob("*/debian")):
        folder.mkdir(parents=True, exist_ok=True)
        apt = apt_with_sources(tools.corpus / "apt" / release, release)
        run(["env", "-C", folder, *apt, "source", package])
    shutil.copytree(next(folder.glob("*/debian")).parent, destination, symlinks=True)
