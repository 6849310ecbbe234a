"""The C library: its calls, its failures and its types. cffi releases the GIL in every call."""

from collections.abc import Callable
from contextlib import ExitStack
from functools import cache
from importlib import import_module
from importlib.resources import files
from typing import Any
from weakref import finalize

import numpy as np
from numpy.typing import ArrayLike, NDArray

ffi: Any = import_module("collaparte._declarations").ffi
lib: Any = ffi.dlopen(str(files("collaparte") / "libcollaparte-python.so"))


class Error(Exception):
    """Any failure of Collaparte's. The message names the cause."""


class ArgumentError(Error, ValueError):
    """The call is wrong."""


class FileError(Error, OSError):
    """A file cannot be read."""


class FormatError(Error, ValueError):
    """The input is cut, corrupt or of another kind."""


class LimitError(Error, ValueError):
    """The input is past a stated limit."""


class OutOfMemoryError(Error, MemoryError):
    """Host or device memory ran out."""


class DeviceError(Error, RuntimeError):
    """The GPU is missing or failed."""


ERRORS = {
    lib.CP_ERR_ARGUMENT: ArgumentError,
    lib.CP_ERR_IO: FileError,
    lib.CP_ERR_FORMAT: FormatError,
    lib.CP_ERR_LIMIT: LimitError,
    lib.CP_ERR_MEMORY: OutOfMemoryError,
    lib.CP_ERR_DEVICE: DeviceError,
}


def text(pointer: Any) -> str:
    return str(ffi.string(pointer), errors="replace")


def call(function: Callable[..., int], *arguments: Any) -> None:
    """Calls a function whose last parameter is a CpError, and raises what it reports."""
    error = ffi.new("CpError*")
    if status := function(*arguments, error):
        raise ERRORS[status](text(error.message))


def make(kind: str, function: Callable[..., int], *arguments: Any) -> Any:
    """The same for one that gives a `kind` through the parameter before that."""
    result = ffi.new(f"{kind}*")
    call(function, *arguments, result)
    return result[0]


def sized(kind: str, **fields: Any) -> Any:
    """A new struct of those that start with their size."""
    return ffi.new(f"{kind}*", {"size": ffi.sizeof(kind), **fields})


def cleanup_of(owner: object) -> ExitStack:
    """Calls to make, last first, once `owner` is gone. What they refer to lives until then."""
    stack = ExitStack()
    finalize(owner, stack.close).atexit = False  # type: ignore[misc, unused-ignore]
    return stack


@cache
def dtype_of(kind: Any) -> np.dtype[Any]:
    """NumPy's type for a C type that holds only numbers."""
    kind = ffi.typeof(kind) if isinstance(kind, str) else kind
    if kind.kind == "array":
        return np.dtype((dtype_of(kind.item), kind.length))
    if kind.kind == "struct":
        fields = {name: (dtype_of(field.type), field.offset) for name, field in kind.fields}
        formats, offsets = zip(*fields.values(), strict=True)
        layout = {"names": list(fields), "formats": formats, "offsets": offsets}
        return np.dtype({**layout, "itemsize": ffi.sizeof(kind)})  # type: ignore[call-overload, no-any-return]
    letter = (
        "f" if kind.cname in ("float", "double") else "i" if int(ffi.cast(kind, -1)) < 0 else "u"
    )
    return np.dtype(f"{letter}{ffi.sizeof(kind)}")


def copy_of(pointer: Any, count: int) -> NDArray[Any]:
    dtype = dtype_of(ffi.typeof(pointer).item)
    return np.frombuffer(bytearray(ffi.buffer(pointer, count * dtype.itemsize)), dtype)


def floats(array: NDArray[np.float32]) -> Any:
    return ffi.from_buffer("float[]", array)


def real_array(values: ArrayLike, name: str, *ranks: int) -> NDArray[Any]:
    """Refuses all but real numbers on so many axes. Masked values become NaN."""
    array = np.asarray(values)
    if array.dtype.kind not in "biuf" or (ranks and array.ndim not in ranks):
        axes = f" in {' or '.join(map(str, ranks))} dimensions" if ranks else ""
        raise ArgumentError(
            f"{name} must be real numbers{axes}, not {array.dtype} of shape {array.shape}"
        )
    is_masked = array is not values and np.ma.is_masked(values)
    return np.where(np.ma.getmask(values), np.nan, array) if is_masked else array


def choice(prefix: str, kind: str, name: str) -> int:
    """An enum's value by the program's name for it, as `flattop` for CP_WINDOW_FLAT_TOP."""
    values: dict[str, int] = {
        constant.removeprefix(prefix).replace("_", "").lower(): value
        for constant, value in sorted(ffi.typeof(kind).relements.items())
    }
    if name not in values:
        raise ArgumentError(f"{name!r} is not one of {', '.join(values)}")
    return values[name]


def parse_device(name: str) -> Any:
    device = ffi.new("CpDevice*")
    if not lib.cp_device_parse(str(name).encode(), device):
        raise ArgumentError(f"the device must be auto, cpu, gpu or gpu:N, not {name!r}")
    return device[0]


def devices() -> list[str]:
    """The names that `device` takes here: "cpu", and "gpu:0" and so on if there are GPUs."""
    return ["cpu", *(f"gpu:{index}" for index in range(lib.cp_gpu_count(ffi.NULL)))]
