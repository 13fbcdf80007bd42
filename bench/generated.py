"""Correct programs of any size, to see how the cost grows. Each generator returns its files' texts."""

from collections.abc import Callable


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


GENERATORS: dict[str, Callable[[int], list[str]]] = {
    "the kernel's length": lambda scale: [kernel("long_kernel", 1000 * scale)],
    "the functions": lambda scale: ["".join(kernel(f"kernel_{number}", 2) for number in range(500 * scale))],
    "the files": lambda scale: [kernel("small", 5)] * (200 * scale),
}
