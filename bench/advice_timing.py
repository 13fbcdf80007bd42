"""Times the kernels `before` and `after` of a pair on an OpenCL device, through the loader alone."""

import array
import ctypes as c
import random
import re
import statistics
import tomllib
from dataclasses import dataclass
from typing import Any

from corpus_core import Failure

DEVICE_TYPES = {"cpu": 2, "gpu": 4}
DEVICE_NAME, DRIVER_VERSION, BUILD_LOG, START, END = 0x102B, 0x102D, 0x1183, 0x1282, 0x1283
ARGUMENT_COUNT, ARGUMENT_SPACE, ARGUMENT_TYPE, ARGUMENT_NAME = 0x1191, 0x1196, 0x1198, 0x119A
CONSTANT, LOCAL, PRIVATE, PROFILING, READ_WRITE = 0x119D, 0x119C, 0x119E, 2, 1
BUFFER_BYTES, CONSTANT_BYTES, PATTERN_LENGTH = 256 << 20, 16 << 10, 1 << 18
TYPE_CODES = {"char": "B", "uchar": "B", "short": "h", "ushort": "H", "int": "i", "uint": "I", "long": "q",
              "ulong": "Q", "float": "f", "double": "d"}
LAUNCH = re.compile(r"^// cllint: launch (.*)\n", re.MULTILINE)

Handle = c.c_void_p


@dataclass(frozen=True)
class Timing:
    """Medians, in milliseconds."""

    before: float
    after: float

    @property
    def ratio(self) -> float:
        return self.before / self.after


def launch_of(source: str, kernel: str) -> dict[str, Any]:
    """The table of the last `launch` comment above a kernel."""
    head = re.search(rf"\bvoid\s+{kernel}\b", source)
    stated = LAUNCH.findall(source[: head.start()]) if head else []
    if not stated:
        raise Failure(f"there is no kernel `{kernel}` below a `cllint: launch` comment")
    return dict(tomllib.loads(f"launch = {{ {stated[-1]} }}")["launch"])


def type_code(type_name: str) -> str:
    """A struct counts as floats."""
    return TYPE_CODES.get(re.sub(r"[\d*\s]", "", type_name.replace("unsigned ", "u")), "f")


class Device:
    """Each pointer gets a buffer of its own, with random values from 0 to 255."""

    def __init__(self, kind: str) -> None:
        self.cl = c.CDLL("libOpenCL.so.1")
        self.id = self.first_device(kind)
        self.name, driver = (self.text("clGetDeviceInfo", self.id, key) for key in (DEVICE_NAME, DRIVER_VERSION))
        self.name += f", driver {driver}"
        self.context = self.create("Context", None, 1, c.byref(self.id), None, None)
        self.queue = self.create("CommandQueue", self.context, self.id, c.c_uint64(PROFILING))
        self.patterns: dict[str, bytes] = {}

    def call(self, function: str, *arguments: object) -> None:
        if status := getattr(self.cl, function)(*arguments):
            raise Failure(f"{function} failed with error {status}")

    def create(self, what: str, *arguments: object) -> Handle:
        function, status = getattr(self.cl, f"clCreate{what}"), c.c_int()
        function.restype = Handle
        handle = Handle(function(*arguments, c.byref(status)))
        if status.value:
            raise Failure(f"clCreate{what} failed with error {status.value}")
        return handle

    def query(self, function: str, *subject: object) -> bytes:
        size = c.c_size_t()
        self.call(function, *subject, c.c_size_t(0), None, c.byref(size))
        answer = c.create_string_buffer(size.value)
        self.call(function, *subject, size, answer, None)
        return answer.raw

    def text(self, function: str, *subject: object) -> str:
        return self.query(function, *subject).rstrip(b"\0").decode(errors="replace")

    def number(self, function: str, *subject: object) -> int:
        return int.from_bytes(self.query(function, *subject), "little")

    def first_device(self, kind: str) -> Handle:
        platforms, count, device = (Handle * 16)(), c.c_uint(), Handle()
        self.call("clGetPlatformIDs", len(platforms), platforms, c.byref(count))
        for platform in platforms[: count.value]:
            if not self.cl.clGetDeviceIDs(Handle(platform), c.c_uint64(DEVICE_TYPES[kind]), 1, c.byref(device), None):
                return device
        raise Failure(f"no OpenCL platform has a {kind.upper()}")

    def buffer(self, code: str, size: int) -> Handle:
        if code not in self.patterns:
            self.patterns[code] = array.array(code, list(random.Random(0).randbytes(PATTERN_LENGTH))).tobytes()
        pattern = self.patterns[code][:size]
        buffer = self.create("Buffer", self.context, c.c_uint64(READ_WRITE), c.c_size_t(size), None)
        filled, start = len(pattern), c.c_size_t(0)
        self.call("clEnqueueWriteBuffer", self.queue, buffer, 1, start, c.c_size_t(filled), pattern, 0, None, None)
        while filled < size:
            more = min(filled, size - filled)
            self.call("clEnqueueCopyBuffer", self.queue, buffer, buffer, start, c.c_size_t(filled), c.c_size_t(more),
                      0, None, None)
            filled += more
        return buffer

    def set_arguments(self, kernel: Handle, launch: dict[str, Any]) -> list[Handle]:
        """Returns the buffers that it made."""
        buffers = []
        for index in range(self.number("clGetKernelInfo", kernel, ARGUMENT_COUNT)):
            name, type_name = (self.text("clGetKernelArgInfo", kernel, index, key)
                               for key in (ARGUMENT_NAME, ARGUMENT_TYPE))
            space = self.number("clGetKernelArgInfo", kernel, index, ARGUMENT_SPACE)
            stated = launch.get("arguments" if space == PRIVATE else "buffers", {}).get(name)
            if stated is None and space in (PRIVATE, LOCAL):
                raise Failure(f"the `launch` comment says nothing of `{name}`")
            if space == LOCAL:
                self.call("clSetKernelArg", kernel, index, c.c_size_t(stated), None)
                continue
            if space == PRIVATE:
                value = array.array(type_code(type_name), [stated]).tobytes()
            else:
                usual = CONSTANT_BYTES if space == CONSTANT else BUFFER_BYTES
                buffers.append(self.buffer(type_code(type_name), stated or usual))
                value = bytes(buffers[-1])
            self.call("clSetKernelArg", kernel, index, c.c_size_t(len(value)), value)
        return buffers

    def run(self, kernel: Handle, launch: dict[str, Any]) -> float:
        sizes, event = c.c_size_t * len(launch["global"]), Handle()
        group = sizes(*launch["local"]) if "local" in launch else None
        self.call("clEnqueueNDRangeKernel", self.queue, kernel, len(launch["global"]), None, sizes(*launch["global"]),
                  group, 0, None, c.byref(event))
        self.call("clFinish", self.queue)
        start, end = (self.number("clGetEventProfilingInfo", event, key) for key in (START, END))
        self.call("clReleaseEvent", event)
        return (end - start) / 1e6

    def time(self, source: str, runs: int) -> Timing:
        program = self.create("ProgramWithSource", self.context, 1, c.byref(c.c_char_p(source.encode())), None)
        if self.cl.clBuildProgram(program, 1, c.byref(self.id), b"-cl-kernel-arg-info", None, None):
            raise Failure(self.text("clGetProgramBuildInfo", program, self.id, BUILD_LOG))
        medians = []
        for name in ("before", "after"):
            kernel, launch = self.create("Kernel", program, name.encode()), launch_of(source, name)
            buffers = self.set_arguments(kernel, launch)
            medians.append(statistics.median(self.run(kernel, launch) for _ in range(runs)))
            for buffer in buffers:
                self.call("clReleaseMemObject", buffer)
            self.call("clReleaseKernel", kernel)
        self.call("clReleaseProgram", program)
        return Timing(*medians)
