not a kernel
