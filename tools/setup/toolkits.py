"""The CUDA toolkits that set-up can fetch, and putting one together from its packages."""

import os
import re
import shutil
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from tools.base.files import locked, read_text, write_text
from tools.base.paths import TOOLKITS
from tools.setup import python
from tools.setup.programs import announce, complaint_of, numbers_in

CHOSEN = TOOLKITS / "chosen"  # Names the toolkit in use. cmake/toolkit.cmake reads it too.
CONDA_CLIENT = "py-rattler>=0.30,<0.31"


@dataclass(frozen=True)
class Part:
    what: str
    megabytes: int
    packages: Sequence[str]


@dataclass(frozen=True)
class Release:
    version: str
    source: str
    compiler: Part
    libraries: Part  # Most of the download, and of no use before stage 4 or a benchmark.

    @property
    def folder(self) -> Path:
        return TOOLKITS / f"cuda-{self.version}"

    @property
    def nvcc(self) -> Path:
        return self.folder / "bin" / "nvcc"

    def mark(self, package: str) -> Path:
        return self.folder / "fetched" / package

    def has(self, part: Part) -> bool:
        return all(self.mark(package).exists() for package in part.packages)


WHEELS, CONDA = "NVIDIA's wheels", "conda-forge"
RELEASES = {
    # 13.0 and no later: every driver that runs CUDA 13 at all can also load its PTX.
    "13": Release(
        "13.0",
        WHEELS,
        Part(
            "the compiler",
            105,
            (
                "nvidia-nvvm==13.0.88",
                "nvidia-cuda-nvcc==13.0.88",
                "nvidia-cuda-crt==13.0.88",
                "nvidia-cuda-runtime==13.0.96",
                "nvidia-cuda-cccl==13.0.85",
                "nvidia-nvtx==13.0.85",
            ),
        ),
        Part("cuBLAS and cuRAND", 483, ("nvidia-curand==10.4.0.35", "nvidia-cublas==13.1.1.3")),
    ),
    # NVIDIA's wheels of CUDA 12 hold the assembler, but not nvcc.
    "12": Release(
        "12.9",
        CONDA,
        Part("the compiler", 90, ("cuda-nvcc-impl", "cuda-nvtx-dev")),
        Part("cuBLAS and cuRAND", 514, ("libcurand-dev", "libcublas-dev")),
    ),
}

# glibc declares these too, from the given version on, and as noexcept. The toolkit's must agree.
ALSO_IN_GLIBC = {"sinpi": [2, 41], "cospi": [2, 41], "rsqrt": [2, 42]}


def chosen() -> Release | None:
    name = read_text(CHOSEN).strip() if CHOSEN.exists() else ""
    return next((each for each in RELEASES.values() if each.folder.name == name), None)


def release_of(nvcc: Path) -> Release | None:
    return next((each for each in RELEASES.values() if each.nvcc == nvcc), None)


def unpack(release: Release, package: str, draft: Path, lock: int) -> Path:
    """The folder under `draft` that holds the package's share of the toolkit."""
    if release.source == CONDA:
        arguments = [package, release.version, str(draft / "root"), str(TOOLKITS / "downloads")]
        python.run_installer(["-m", "tools.setup.conda", *arguments], lock)
        shutil.rmtree(draft / "root" / "conda-meta")
        return draft / "root"
    pip = ["-m", "pip", "install", "--no-deps", "--no-compile", "--only-binary", ":all:", package]
    quiet = [] if sys.stderr.isatty() else ["--quiet"]
    # Not through /tmp, which may be small, and which an interruption would leave full.
    python.run_installer([*pip, *quiet, "--target", draft / "site"], lock, TMPDIR=str(draft))
    return draft / "site" / "nvidia" / "cu13"


def merge(source: Path, target: Path) -> None:
    target.mkdir(parents=True, exist_ok=True)
    for entry in source.iterdir():
        if entry.is_dir() and not entry.is_symlink():
            merge(entry, target / entry.name)
        else:
            entry.replace(target / entry.name)


def add_links(folder: Path) -> None:
    """A wheel cannot hold the links by which nvcc and the linker find libraries."""
    links = {file.with_suffix(""): file.name for file in folder.glob("lib/lib*.so.*")}
    for link, name in ({folder / "lib64": "lib", **links} if links else {}).items():
        if not link.is_symlink():
            link.symlink_to(name)


def agree_with_glibc(folder: Path) -> None:
    glibc = numbers_in(os.confstr("CS_GNU_LIBC_VERSION") or "")
    names = "|".join(name for name, since in ALSO_IN_GLIBC.items() if glibc >= since)
    declaration = re.compile(rf"^((?:extern|__func__).* (?:{names})f?\([^()]*\))(\)?;?)$", re.M)
    for header in folder.glob("**/include/crt/math_functions.h*") if names else ():
        text = header.read_text()
        if (mended := declaration.sub(r"\1 noexcept\2", text)) != text:
            write_text(header, mended)


def fetch(release: Release, part: Part) -> None:
    """A package counts once it is whole, so an interruption costs only the one under way."""
    if release.has(part):
        return
    with locked(python.LOCK) as lock:
        python.create_venv()
        if release.source == CONDA and complaint_of(python.VENV_PYTHON, "-c", "import rattler"):
            python.install([CONDA_CLIENT], lock)
    with locked(TOOLKITS / "lock") as lock:
        if release.has(part):
            return
        announce(
            f"fetching {part.what} of CUDA {release.version} from {release.source} "
            f"({part.megabytes} MB, once) into {release.folder}"
        )
        draft = TOOLKITS / "draft"
        for package in part.packages:
            if not release.mark(package).exists():
                shutil.rmtree(draft, ignore_errors=True)
                draft.mkdir()
                merge(unpack(release, package, draft, lock), release.folder)
                if release.source == WHEELS:
                    add_links(release.folder)
                write_text(release.mark(package), "")
        for leftover in (draft, TOOLKITS / "downloads"):
            shutil.rmtree(leftover, ignore_errors=True)


def provide_compiler(release: Release) -> None:
    fetch(release, release.compiler)
    agree_with_glibc(release.folder)  # Every time, since the system may have been upgraded.
    if chosen() != release:
        write_text(CHOSEN, release.folder.name)
