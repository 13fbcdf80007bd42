"""Correct projects of any size, to see how the cost grows."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass

Files = dict[str, str]

SCALE = """kernel void scale_@(global int *v, int n) {
    size_t i = get_global_id(0);
    if (i < n) v[i] *= FACTOR;
}
"""
HOST = """#include <CL/cl.h>
void run_@(cl_context context, cl_command_queue queue, cl_mem v, int n) {
    const char *text = read_file("@.cl");
    cl_program program = clCreateProgramWithSource(context, 1, &text, NULL, NULL);
    clBuildProgram(program, 0, NULL, "-DFACTOR=2", NULL, NULL);
    cl_kernel kernel = clCreateKernel(program, "scale_@", NULL);
    size_t global = 1024, local = 64;
    clSetKernelArg(kernel, 0, sizeof(cl_mem), &v);
    clSetKernelArg(kernel, 1, sizeof(int), &n);
    clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &global, &local, 0, NULL, NULL);
}
"""


@dataclass(frozen=True)
class Shape:
    """A project that `generate` makes at a size, the smaller of the sizes measured, and cllint's arguments."""

    generate: Callable[[int], Files]
    size: int
    arguments: Sequence[str] = ()


def lines(text: str, count: int) -> str:
    return "".join(text.replace("@", str(number)) + "\n" for number in range(count))


def each(count: int, files: Files) -> Files:
    return {
        name.replace("@", str(number)): text.replace("@", str(number))
        for number in range(count)
        for name, text in files.items()
    }


def kernel(name: str, steps: int) -> str:
    body = "".join(
        f"    tile[i] = sum * {step}.5f;\n"
        "    barrier(CLK_LOCAL_MEM_FENCE);\n"
        f"    if (i + {step % 7} < get_local_size(0)) sum += fmax(tile[i + {step % 7}], 0.0f);\n"
        "    barrier(CLK_LOCAL_MEM_FENCE);\n"
        for step in range(steps)
    )
    return (
        f"kernel void {name}(global float *data, local float *tile) {{\n"
        "    size_t i = get_local_id(0);\n"
        "    float sum = data[get_global_id(0)];\n"
        f"{body}    data[get_global_id(0)] = sum;\n}}\n"
    )


def fragments(count: int) -> Files:
    functions = "".join(f"real f@_{number}(real a) {{ return a * a + {number}; }}\n" for number in range(10))
    return {"main.cl": "typedef float real;\n" + lines('#include "@.cl"', count)} | each(count, {"@.cl": functions})


def globs(count: int) -> Files:
    settings = lines('[[programs]]\nfiles = ["**/a@_*.cl"]\noptions = "-DFACTOR=@"', count)
    return {"cllint.toml": settings} | each(count, {"k@/a@_x.cl": SCALE})


def launches(count: int) -> Files:
    entries = lines('[[launches]]\nkernels = ["scale_@"]\nglobal = [1024]\narguments = { n = 1000 }', count)
    return {"cllint.toml": f'options = "-DFACTOR=2"\n{entries}'} | each(count, {"@.cl": SCALE})


def recorded(count: int) -> Files:
    arguments = [{"buffer": 4000}, {"value": {"size": 4, "bits": 1000}}]
    launch = {"global": [1024], "local": [64], "arguments": arguments}
    programs = [
        {
            "parts": [{"file": f"{number}.cl"}],
            "options": ["-DFACTOR=2"],
            "kernels": [{"name": f"scale_{number}", "signature": "(global int * v, int n [4])", "launches": [launch]}],
        }
        for number in range(count)
    ]
    return {"cllint.record.json": json.dumps({"cllint-record": 1, "programs": programs})} | each(count, {"@.cl": SCALE})


MODULE = {"m@/src/a.cl": "#include <m@.h>\n" + SCALE, "m@/include/m@.h": "#define FACTOR @\n"}

SHAPES = {
    "the kernel's length": Shape(lambda steps: {"a.cl": kernel("long_kernel", steps)}, 1000),
    "the functions": Shape(lambda count: {"a.cl": lines(kernel("kernel_@", 2), count)}, 500),
    "the files": Shape(lambda count: each(count, {"@.cl": kernel("small_@", 5)}), 200),
    "the fragments": Shape(fragments, 100),
    "the globs": Shape(globs, 200),
    "the settings files": Shape(lambda n: each(n, {"d@/a.cl": SCALE, "d@/cllint.toml": 'options = "-DFACTOR"'}), 200),
    "the include folders, for init": Shape(lambda count: each(count, MODULE), 200, ["init"]),
    "the host files": Shape(lambda count: each(count, {"@.cl": SCALE, "host_@.c": HOST}), 200),
    "the launches": Shape(launches, 200),
    "the recorded programs": Shape(recorded, 200),
}
