"""Usage: declare.py COMPILER OUT. Writes the declarations of native.h as a module for cffi."""

import re
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from cffi import FFI

ROOT = Path(__file__).resolve().parent.parent
STANDARD_HEADERS = ("math.h", "stdbool.h", "stddef.h", "stdint.h")  # cffi knows their types


def preprocess(compiler: str) -> str:
    with TemporaryDirectory() as folder:
        for name in STANDARD_HEADERS:
            Path(folder, name).touch()
        command = [compiler, "-E", "-P", "-nostdinc", "-D__attribute__(x)="]
        command += [f"-I{path}" for path in (folder, ROOT, ROOT / "include")]
        return subprocess.check_output([*command, ROOT / "python/native.h"], text=True)


def main() -> None:
    _, compiler, out = sys.argv
    # cffi takes neither a function's body nor the size of a text.
    text = re.sub(r"^static inline .*?^}$", "", preprocess(compiler), flags=re.M | re.S)
    text = re.sub(r'sizeof "([^"]*)"', lambda found: str(len(found[1].encode()) + 1), text)
    ffi = FFI()
    ffi.cdef(text)
    ffi.set_source("collaparte._declarations", None)
    ffi.emit_python_code(out)


if __name__ == "__main__":
    main()
