"""The corpus on disk, its manifest, and how clang and cllint are run on one program."""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import tomllib
import zipfile
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path
from typing import TypeVar

HERE = Path(__file__).resolve().parent
CLANG = "clang-22"
HASHCAT = "hashcat-data"  # its programs are far larger than the usual ones
JOBS = 2
LINT_TIMEOUT_S = 20
CLANG_ERROR = re.compile(r"^(.+?):(\d+):\d+: (?:fatal )?error: (.*)$", re.MULTILINE)

T = TypeVar("T")
R = TypeVar("R")


class Failure(Exception):
    """The measurement itself could not be made (exit status 2)."""


@dataclass(frozen=True)
class Error:
    file: str
    line: int
    message: str

    def __str__(self) -> str:
        return f"{self.file}:{self.line}: {self.message}"


@dataclass(frozen=True)
class Program:
    """One manifest line. Paths are relative to the package folder."""

    package: str
    file: str
    options: tuple[str, ...]
    accepted: bool
    first_error: Error | None


@dataclass
class Lint:
    """What cllint said. `crash` is set when it gave no answer that keeps to its contract."""

    errors: list[Error] = field(default_factory=list)
    warning_rules: list[str] = field(default_factory=list)
    crash: str | None = None

    def agrees_with(self, expected: Error, slack: int = 0) -> bool:
        return any(e.file == expected.file and abs(e.line - expected.line) <= slack for e in self.errors)


@dataclass(frozen=True)
class Package:
    """One table of packages.toml."""

    name: str
    source: str
    version: str
    root: str
    keep: Sequence[str]
    stubs: Sequence[str] = ()


def default_root() -> Path:
    return Path(os.environ.get("CLLINT_CORPUS") or Path.home() / ".cache" / "cllint-corpus").resolve()


def in_parallel(work: Callable[[T], R], items: Iterable[T]) -> list[R]:
    with ThreadPoolExecutor(JOBS) as pool:
        return list(pool.map(work, items))


def run(command: Sequence[str], cwd: Path, timeout: float | None = None) -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, cwd=cwd, timeout=timeout, stdin=subprocess.DEVNULL,
                          capture_output=True, encoding="utf-8", errors="replace")


def load_packages() -> list[Package]:
    tables = tomllib.loads((HERE / "packages.toml").read_text())
    return [Package(name, **table) for name, table in tables.items()]


def download(package: Package, work: Path) -> Path:
    """Unpacks the package under `work`, running none of its code, and returns the tree."""

    def call(*command: str, hint: str = "") -> None:
        done = run(command, work)
        if done.returncode != 0:
            raise Failure(f"{' '.join(command)} failed{hint}:\n{done.stderr.strip()}")

    if package.source == "debian":
        call("apt-get", "download", f"{package.name}={package.version}",
             hint=" (it needs Debian 12 and a prior `apt-get update`)")
        call("dpkg", "-x", next(work.glob("*.deb")).name, "tree")
    else:
        call(sys.executable, "-m", "pip", "download", "--disable-pip-version-check", "--no-deps",
             "--only-binary=:all:", f"{package.name}=={package.version}")
        with zipfile.ZipFile(next(work.glob("*.whl"))) as wheel:
            wheel.extractall(work / "tree")
    return work / "tree"


def install(package: Package, root: Path) -> bool:
    """Makes root/<package> hold the pinned kernel files; False if it already did."""
    folder, pin = root / package.name, json.dumps(asdict(package))
    if (folder / ".pin").is_file() and (folder / ".pin").read_text() == pin:
        return False
    with tempfile.TemporaryDirectory(dir=root, prefix=".get-") as work:
        tree, kept = download(package, Path(work)) / package.root, Path(work, "kept")
        for path in tree.rglob("*"):
            name = path.relative_to(tree).as_posix()
            if path.is_file() and not path.is_symlink() and any(fnmatchcase(name, k) for k in package.keep):
                (kept / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(path, kept / name)
        if not kept.is_dir():
            raise Failure(f"{package.name}: nothing under {package.root} matches {package.keep}")
        for stub in package.stubs:
            (kept / stub).touch()
        (kept / ".pin").write_text(pin)
        shutil.rmtree(folder, ignore_errors=True)
        kept.rename(folder)
    return True


def load_manifest(manifest: Path, root: Path, package: str | None = None) -> list[Program]:
    """The manifest's programs (of one package, if given), all checked to be on disk."""
    programs = []
    for line in filter(str.strip, manifest.read_text(encoding="utf-8").splitlines()):
        row = json.loads(line)
        if package in (None, row["package"]):
            error = Error(**row["first_error"]) if row.get("first_error") else None
            programs.append(Program(row["package"], row["file"], tuple(row["options"]), row["accepted"], error))
    if not programs:
        raise Failure(f"{manifest} has no programs" + (f" of package {package}" if package else ""))
    for program in programs:
        if not (path := root / program.package / program.file).is_file():
            raise Failure(f"{path} is missing: run `corpus get`")
    return programs


def save_manifest(manifest: Path, programs: Iterable[Program]) -> None:
    lines = (json.dumps(asdict(program), separators=(",", ":")) + "\n" for program in programs)
    manifest.write_text("".join(lines), encoding="utf-8")


def by_package(programs: Iterable[Program]) -> dict[str, list[Program]]:
    groups: dict[str, list[Program]] = {}
    for program in programs:
        groups.setdefault(program.package, []).append(program)
    return groups


def relative(file: str, cwd: Path) -> str:
    """One spelling per file, however a tool wrote its path."""
    return os.path.relpath(os.path.realpath(cwd / file), os.path.realpath(cwd))


def clang_command(options: Sequence[str], file: str, action: Sequence[str] = ("-fsyntax-only",)) -> list[str]:
    """The oracle. A driver defines __OPENCL_VERSION__ and clang alone does not, so it is added."""
    given = [option.removeprefix("-cl-std=CL") for option in options if option.startswith("-cl-std=CL")]
    version = given[-1] if given else "1.2"
    return [CLANG, "-x", "cl", "-target", "spir64", *action, "-fno-caret-diagnostics",
            *([] if given else ["-cl-std=CL1.2"]), f"-D__OPENCL_VERSION__={version.replace('.', '')}0",
            *options, file]


def run_clang(options: Sequence[str], file: str, cwd: Path) -> Error | None:
    """clang's first error, or None when it accepts the program."""
    done = run(clang_command(options, file), cwd)
    if done.returncode == 0:
        return None
    found = CLANG_ERROR.search(done.stderr)
    if found is None:
        raise Failure(f"{CLANG} gave no verdict on {cwd / file}:\n{done.stderr[:500]}")
    return Error(relative(found[1], cwd), int(found[2]), found[3])


def lint_command(binary: str, options: Sequence[str], *files: str) -> list[str]:
    return [binary, "--format", "json", *options, *files]


def run_lint(binary: str, options: Sequence[str], files: Sequence[str], cwd: Path) -> Lint:
    timeout = LINT_TIMEOUT_S * len(files)
    try:
        done = run(lint_command(binary, options, *files), cwd, timeout)
    except subprocess.TimeoutExpired:
        return Lint(crash=f"timeout after {timeout} s")
    if done.returncode not in (0, 1):
        return Lint(crash=f"exit status {done.returncode}: {' '.join(done.stderr.split())[:200]}")
    lint = Lint()
    try:
        diagnostics = json.loads(done.stdout)
        if not isinstance(diagnostics, list):
            raise TypeError("not an array")
        for d in diagnostics:
            if d["severity"] == "error":
                lint.errors.append(Error(relative(d["file"], cwd), int(d["line"]), f"[{d['rule']}] {d['message']}"))
            elif d["severity"] == "warning":
                lint.warning_rules.append(str(d["rule"]))
            elif d["severity"] != "info":
                raise ValueError(f"severity {d['severity']!r}")
    except (KeyError, TypeError, ValueError) as problem:
        return Lint(crash=f"bad JSON output: {problem!r}")
    if bool(lint.errors) != bool(done.returncode):
        return Lint(crash=f"exit status {done.returncode} with {len(lint.errors)} errors reported")
    return lint


def print_table(rows: Sequence[Sequence[object]]) -> None:
    """First column flush left, the others flush right."""
    widths = [max(len(str(cell)) for cell in column) for column in zip(*rows)]
    for first, *rest in rows:
        cells = (str(cell).rjust(width) for cell, width in zip(rest, widths[1:]))
        print(str(first).ljust(widths[0]), *cells, sep="  ")
