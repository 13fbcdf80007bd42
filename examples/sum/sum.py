from pathlib import Path

import numpy as np
import pyopencl as cl
import pyopencl.array

context = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(context)
source = Path(__file__).with_name("sum.cl").read_text()
program = cl.Program(context, source).build("-D GROUP=64")

values = cl.array.to_device(queue, np.ones(1000, np.float32))
sums = cl.array.empty(queue, 16, np.float32)
program.sum(queue, (1024,), (64,), values.data, sums.data, np.int64(1000))
print(sums.get().sum())
