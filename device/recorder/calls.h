/* The OpenCL functions that the library knows. It needs none of Khronos's headers: every handle
 * and callback is a plain pointer here. */
#ifndef CALLS_H
#define CALLS_H

#include "recorder.h"

#include <errno.h>

typedef void *handle;
typedef int32_t status;
typedef const void *pointer;
typedef void (*function)(void);

/* Each row has a function's place in a driver's dispatch table, its result, its name, its
 * parameters, and their names. `watch.c` has a `watch_NAME` for each. */
#define WATCHED(X) \
    X(14, handle, clCreateBuffer, (handle a, uint64_t b, size_t size, pointer c, status *code), (a, b, size, c, code)) \
    X(146, handle, clCreateBufferWithProperties, (handle a, pointer b, uint64_t c, size_t size, pointer d, status *code), (a, b, c, size, d, code)) \
    X(82, handle, clCreateSubBuffer, (handle a, uint64_t b, uint32_t type, const size_t *region, status *code), (a, b, type, region, code)) \
    X(26, handle, clCreateProgramWithSource, (handle a, uint32_t count, const char *const *parts, const size_t *lengths, status *code), (a, count, parts, lengths, code)) \
    X(27, handle, clCreateProgramWithBinary, (handle a, uint32_t count, pointer b, const size_t *lengths, const pointer *binaries, status *c, status *code), (a, count, b, lengths, binaries, c, code)) \
    X(138, handle, clCreateProgramWithIL, (handle a, pointer binary, size_t length, status *code), (a, binary, length, code)) \
    X(30, status, clBuildProgram, (handle program, uint32_t count, const handle *devices, const char *options, pointer a, pointer b), (program, count, devices, options, a, b)) \
    X(98, status, clCompileProgram, (handle program, uint32_t count, const handle *devices, const char *options, uint32_t header_count, const handle *headers, const char *const *names, pointer a, pointer b), (program, count, devices, options, header_count, headers, names, a, b)) \
    X(99, handle, clLinkProgram, (handle a, uint32_t b, pointer c, pointer d, uint32_t count, const handle *programs, pointer e, pointer f, status *code), (a, b, c, d, count, programs, e, f, code)) \
    X(32, status, clGetProgramInfo, (handle program, uint32_t query, size_t size, void *value, size_t *a), (program, query, size, value, a)) \
    X(34, handle, clCreateKernel, (handle program, const char *name, status *code), (program, name, code)) \
    X(35, status, clCreateKernelsInProgram, (handle program, uint32_t room, handle *kernels, uint32_t *count), (program, room, kernels, count)) \
    X(137, handle, clCloneKernel, (handle original, status *code), (original, code)) \
    X(38, status, clSetKernelArg, (handle kernel, uint32_t index, size_t size, pointer value), (kernel, index, size, value)) \
    X(134, status, clSetKernelArgSVMPointer, (handle kernel, uint32_t index, pointer a), (kernel, index, a)) \
    X(59, status, clEnqueueNDRangeKernel, (handle a, handle kernel, uint32_t dimensions, const size_t *offset, const size_t *global, const size_t *local, uint32_t b, pointer c, pointer d), (a, kernel, dimensions, offset, global, local, b, c, d)) \
    X(60, status, clEnqueueTask, (handle a, handle kernel, uint32_t b, pointer c, pointer d), (a, kernel, b, c, d)) \
    RETAINERS(X) RELEASERS(X) IMAGE_MAKERS(X) SAMPLER_MAKERS(X) PIPE_MAKERS(X) SHARED_BUFFER_MAKERS(X)

#define RETAINERS(X) \
    X(17, status, clRetainMemObject, (handle it), (it)) \
    X(23, status, clRetainSampler, (handle it), (it)) \
    X(28, status, clRetainProgram, (handle it), (it)) \
    X(36, status, clRetainKernel, (handle it), (it))

#define RELEASERS(X) \
    X(18, status, clReleaseMemObject, (handle it), (it)) \
    X(24, status, clReleaseSampler, (handle it), (it)) \
    X(29, status, clReleaseProgram, (handle it), (it)) \
    X(37, status, clReleaseKernel, (handle it), (it))

#define IMAGE_MAKERS(X) \
    X(15, handle, clCreateImage2D, (handle a, uint64_t b, pointer c, size_t d, size_t e, size_t f, pointer g, status *code), (a, b, c, d, e, f, g, code)) \
    X(16, handle, clCreateImage3D, (handle a, uint64_t b, pointer c, size_t d, size_t e, size_t f, size_t g, size_t h, pointer i, status *code), (a, b, c, d, e, f, g, h, i, code)) \
    X(96, handle, clCreateImage, (handle a, uint64_t b, pointer c, pointer d, pointer e, status *code), (a, b, c, d, e, code)) \
    X(147, handle, clCreateImageWithProperties, (handle a, pointer b, uint64_t c, pointer d, pointer e, pointer f, status *code), (a, b, c, d, e, f, code)) \
    X(67, handle, clCreateFromGLTexture2D, (handle a, uint64_t b, uint32_t c, int32_t d, uint32_t e, status *code), (a, b, c, d, e, code)) \
    X(68, handle, clCreateFromGLTexture3D, (handle a, uint64_t b, uint32_t c, int32_t d, uint32_t e, status *code), (a, b, c, d, e, code)) \
    X(108, handle, clCreateFromGLTexture, (handle a, uint64_t b, uint32_t c, int32_t d, uint32_t e, status *code), (a, b, c, d, e, code)) \
    X(69, handle, clCreateFromGLRenderbuffer, (handle a, uint64_t b, uint32_t c, status *code), (a, b, c, code))

#define SAMPLER_MAKERS(X) \
    X(22, handle, clCreateSampler, (handle a, uint32_t b, uint32_t c, uint32_t d, status *code), (a, b, c, d, code)) \
    X(133, handle, clCreateSamplerWithProperties, (handle a, pointer b, status *code), (a, b, code))

#define PIPE_MAKERS(X) \
    X(124, handle, clCreatePipe, (handle a, uint64_t b, uint32_t c, uint32_t d, pointer e, status *code), (a, b, c, d, e, code))

/* Buffers of OpenGL's, whose size is not known. */
#define SHARED_BUFFER_MAKERS(X) \
    X(66, handle, clCreateFromGLBuffer, (handle a, uint64_t b, uint32_t c, status *code), (a, b, c, code))

/* What the library itself asks. */
#define QUERIES(X) \
    X(1, clGetPlatformInfo) X(3, clGetDeviceInfo) X(39, clGetKernelInfo) X(40, clGetKernelWorkGroupInfo)

#define PLACE(place, result, name, parameters, arguments) AT_##name = place,
#define QUERY_PLACE(place, name) AT_##name = place,
enum { WATCHED(PLACE) QUERIES(QUERY_PLACE) TABLE_SIZE = 149 };

/* One call of the host's. */
struct call {
    /* The functions that the host would have reached without this library. */
    function *next;
    /* `errno`, which the library's own work must not show in. */
    int error_number;
};

#define UNPACK(...) __VA_ARGS__
#define DECLARE(place, result, name, parameters, arguments) \
    typedef result name##_type parameters; \
    result watch_##name(struct call *call, UNPACK parameters); \
    static inline result forward_##name(struct call *call, UNPACK parameters) { \
        errno = call->error_number; \
        result answer = ((name##_type *)call->next[place]) arguments; \
        call->error_number = errno; \
        return answer; \
    }
WATCHED(DECLARE)

#endif
