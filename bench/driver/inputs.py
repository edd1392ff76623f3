"""The benchmark's input files, and the ways to compare outputs."""

import hashlib
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from .llvm import llvm_tool
from .model import OUTPUT, Command, Input

PROFDATA = [llvm_tool("llvm-profdata"), "merge", "--sample"]

# For each variant of the large profile: its label, its kind, and how it is stored.
VARIANTS: dict[str, tuple[str, str, list[str]]] = {
    "strings": ("string names", "lines", []),
    "md5": ("MD5 names", "lines", ["--use-md5"]),
    "zlib": ("zlib", "lines", ["--compress-all-sections"]),
    "probes": ("probes", "probes", []),
    "contexts": ("contexts", "contexts", []),
}


@dataclass(frozen=True)
class Inputs:
    build: Path
    data: Path
    corpus: Path | None

    def program(self, name: str) -> Path:
        return self.build / "bin" / name

    def generated(self, kind: str = "lines", functions: int = 100_000, recording: int = 0,
                  seed: int = 1) -> Input:
        """Straight from the generator: extended binary with no index."""
        return Input(self.data / f"generated-{kind}-{functions}-{seed}-{recording}.prof",
                     [self.program("bench-generate"), f"--kind={kind}", f"--functions={functions}",
                      f"--recording={recording}", f"--seed={seed}", "-o", OUTPUT])

    def by_llvm(self, variant: str = "strings") -> Input:
        """One of VARIANTS, as llvm-profdata writes it."""
        _, kind, flags = VARIANTS[variant]
        return Input(self.data / f"{variant}.prof",
                     [*PROFDATA, "--extbinary", *flags, self.generated(kind), "-o", OUTPUT])

    def text(self) -> Input:
        return Input(self.data / "strings.txt",
                     [self.program("sprof-dump"), self.by_llvm(), "--format=text", "-o", OUTPUT])

    def medium(self, recording: int = 0) -> Input:
        """A profile on which LLVM takes seconds, not minutes."""
        return self.generated(functions=15_000, recording=recording)

    def medium_text(self) -> Input:
        return Input(self.data / "medium.txt", [*PROFDATA, "--text", self.medium(), "-o", OUTPUT])

    def indexed(self, profile: Path | Input) -> Input:
        """`profile` as this build of sprof-merge rewrites it."""
        merge = self.program("sprof-merge")
        return Input(self.build / "bench-indexed" / path_of(profile).name,
                     [merge, profile, "-o", OUTPUT], maker=merge)

    def request(self, profile: Path | Input | None = None) -> Input:
        """1,000 names of which 100 have records. The default suits all of VARIANTS."""
        profile = profile or self.by_llvm()
        return Input(self.data / f"{path_of(profile).stem}.names",
                     [self.program("bench-generate"), "--request", profile, "-o", OUTPUT])

    def real(self, pattern: str) -> list[Path]:
        """Files of the public corpus; none if it is absent."""
        return sorted(self.corpus.glob(pattern)) if self.corpus else []

    def same_profile(self, output: Path) -> str:
        """An Answer for profiles in any format."""
        text = output.with_name("answer.txt")
        with text.open("wb") as file:
            subprocess.run([self.program("sprof-dump"), output, "--format", "text"], stdout=file,
                           check=True)
        return same_text(text)


def same_text(output: Path) -> str:
    """An Answer for text, apart from its comment lines."""
    digest = hashlib.sha1()
    # grep fails if no line is left, so two empty outputs do not pass as equal.
    with subprocess.Popen(["grep", "-av", "^#", output], stdout=subprocess.PIPE,
                          env={"LC_ALL": "C"}) as grep:
        assert grep.stdout
        while block := grep.stdout.read(1 << 20):
            digest.update(block)
    if grep.returncode != 0:
        raise RuntimeError("a command printed nothing")
    return digest.hexdigest()


def path_of(file: Path | Input) -> Path:
    return file.path if isinstance(file, Input) else file


def make(file: Input) -> Path:
    path = file.path
    if path.exists() and not (file.maker and file.maker.stat().st_mtime > path.stat().st_mtime):
        return path
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(path.name + ".partial")
    recipe = words(file.recipe, partial)
    print(f"making {path}", file=sys.stderr)
    subprocess.run(recipe, check=True)
    return partial.replace(path)


def words(command: Command, output: Path) -> list[str]:
    """The command's arguments. Makes the inputs that it names."""
    return [f"{word.prefix}{make(word)}" if isinstance(word, Input)
            else str(output if word == OUTPUT else word)
            for word in command]
