import pyopencl as cl


def build(context: cl.Context, name: str, size: int) -> None:
    cl.Program(context, f"kernel void fill(global {name} *v) {{ v[get_global_id(0)] = {size}; }}").build()
