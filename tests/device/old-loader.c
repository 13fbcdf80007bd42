/* A loader from before OpenCL 2.1 that finds no platform. */

int clGetPlatformIDs(unsigned room, void *platforms, unsigned *count) {
    if (count) *count = 0;
    return -1001;
}
