/* What is noted of each call. Builds and launches are noted before the driver gets them, as it may
 * crash on them. The host's data is otherwise read only after the driver has accepted it, and the
 * driver is only asked about handles that it has given out. */
#include "calls.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

enum {
    PLATFORM_NAME = 0x0902,
    PLATFORM_EXTENSIONS = 0x0904,
    DEVICE_NAME = 0x102b,
    DRIVER_VERSION = 0x102d,
    DEVICE_PLATFORM = 0x1031,
    PROGRAM_DEVICES = 0x1163,
    PROGRAM_BINARY_SIZES = 0x1165,
    PROGRAM_BINARIES = 0x1166,
    KERNEL_FUNCTION_NAME = 0x1190,
    KERNEL_NUM_ARGS = 0x1191,
    KERNEL_WORK_GROUP_SIZE = 0x11b0,
    BUFFER_REGION = 0x1220,
};

enum { MOST_DEVICES = 64 };

typedef status query_type(handle, uint32_t, size_t, void *, size_t *);

/* Gives the bytes of the answer, or 0. */
static size_t ask(struct call *call, int place, handle object, uint32_t query, void *answer,
                  size_t room) {
    query_type *next = (query_type *)call->next[place];
    size_t size = 0;
    return next && !next(object, query, room, answer, &size) && size <= room ? size : 0;
}

/* The caller frees the answer, which may be NULL. */
static char *ask_text(struct call *call, int place, handle object, uint32_t query) {
    query_type *next = (query_type *)call->next[place];
    size_t size = 0;
    char *text = next && !next(object, query, 0, NULL, &size) ? calloc(size + 1, 1) : NULL;
    if (text) ask(call, place, object, query, text, size);
    return text;
}

/* ---- Memory, samplers and references */

static handle made(handle object, enum kind kind, word value) {
    if (object && enter()) {
        struct object *added = add(object, kind, 0);
        if (added) added->value = value;
        leave();
    }
    return object;
}

handle watch_clCreateBuffer(struct call *call, handle a, uint64_t b, size_t size, pointer c,
                            status *code) {
    return made(forward_clCreateBuffer(call, a, b, size, c, code), BUFFER, size);
}

handle watch_clCreateBufferWithProperties(struct call *call, handle a, pointer b, uint64_t c,
                                          size_t size, pointer d, status *code) {
    return made(forward_clCreateBufferWithProperties(call, a, b, c, size, d, code), BUFFER, size);
}

handle watch_clCreateSubBuffer(struct call *call, handle a, uint64_t b, uint32_t type,
                               const size_t *region, status *code) {
    handle buffer = forward_clCreateSubBuffer(call, a, b, type, region, code);
    return made(buffer, BUFFER, buffer && type == BUFFER_REGION ? region[1] : 0);
}

#define MAKER(kind, name, parameters, arguments) \
    handle watch_##name(struct call *call, UNPACK parameters) { \
        return made(forward_##name(call, UNPACK arguments), kind, 0); \
    }
#define IMAGE_MAKER(place, result, ...) MAKER(IMAGE, __VA_ARGS__)
#define SAMPLER_MAKER(place, result, ...) MAKER(SAMPLER, __VA_ARGS__)
#define PIPE_MAKER(place, result, ...) MAKER(PIPE, __VA_ARGS__)
#define BUFFER_MAKER(place, result, ...) MAKER(BUFFER, __VA_ARGS__)
IMAGE_MAKERS(IMAGE_MAKER)
SAMPLER_MAKERS(SAMPLER_MAKER)
PIPE_MAKERS(PIPE_MAKER)
SHARED_BUFFER_MAKERS(BUFFER_MAKER)

#define RETAINER(place, result, name, parameters, arguments) \
    status watch_##name(struct call *call, handle it) { \
        if (enter()) { \
            struct object *object = find(it); \
            if (object) object->references++; \
            leave(); \
        } \
        return forward_##name(call, it); \
    }
RETAINERS(RETAINER)

/* The handle goes first: once the driver has freed it, another thread may get its address. */
#define RELEASER(place, result, name, parameters, arguments) \
    status watch_##name(struct call *call, handle it) { \
        if (enter()) { \
            release(it); \
            leave(); \
        } \
        return forward_##name(call, it); \
    }
RELEASERS(RELEASER)

/* ---- Programs */

handle watch_clCreateProgramWithSource(struct call *call, handle a, uint32_t count,
                                       const char *const *parts, const size_t *lengths,
                                       status *code) {
    handle program = forward_clCreateProgramWithSource(call, a, count, parts, lengths, code);
    if (program && parts && enter()) {
        entry_id source = intern_text(count, parts, lengths);
        struct object *object = source ? add(program, PROGRAM, 0) : NULL;
        if (object) object->source = source;
        leave();
    }
    return program;
}

handle watch_clCreateProgramWithBinary(struct call *call, handle a, uint32_t count, pointer b,
                                       const size_t *lengths, const pointer *binaries, status *c,
                                       status *code) {
    handle program = forward_clCreateProgramWithBinary(call, a, count, b, lengths, binaries, c, code);
    bool has_binary = program && count && lengths && binaries && binaries[0];
    return made(program, PROGRAM, has_binary ? hash_bytes(binaries[0], lengths[0]) : 0);
}

handle watch_clCreateProgramWithIL(struct call *call, handle a, pointer binary, size_t length,
                                   status *code) {
    handle program = forward_clCreateProgramWithIL(call, a, binary, length, code);
    return made(program, PROGRAM, program ? hash_bytes(binary, length) : 0);
}

static bool is_program(handle program) {
    if (!enter()) return false;
    bool is_known = find_as(program, PROGRAM);
    leave();
    return is_known;
}

/* The program's BUILD or LINK. */
static entry_id id_of(handle program) {
    if (!enter()) return 0;
    struct object *object = find_as(program, PROGRAM);
    entry_id id = object ? object->id : 0;
    leave();
    return id;
}

/* The first of the devices that a program is built for. */
static handle device_of(struct call *call, handle program, handle wanted) {
    handle all[MOST_DEVICES];
    size_t size = ask(call, AT_clGetProgramInfo, program, PROGRAM_DEVICES, all, sizeof all);
    for (size_t index = 0; index < size / sizeof *all; index++)
        if (all[index] == wanted) return wanted;
    return size ? all[0] : NULL;
}

/* Each handle of a driver with `cl_khr_icd` begins with a pointer to that driver's functions. */
static const char *library_of(struct call *call, handle platform) {
    char *extensions = ask_text(call, AT_clGetPlatformInfo, platform, PLATFORM_EXTENSIONS);
    bool has_table = extensions && strstr(extensions, "cl_khr_icd");
    free(extensions);
    Dl_info info;
    return has_table && dladdr((*(void ***)platform)[AT_clGetDeviceInfo], &info) ? info.dli_fname : "";
}

static entry_id describe(struct call *call, handle device) {
    handle platform = NULL;
    if (device) ask(call, AT_clGetDeviceInfo, device, DEVICE_PLATFORM, &platform, sizeof platform);
    if (!platform) return 0;
    char *name = ask_text(call, AT_clGetDeviceInfo, device, DEVICE_NAME);
    char *platform_name = ask_text(call, AT_clGetPlatformInfo, platform, PLATFORM_NAME);
    char *driver = ask_text(call, AT_clGetDeviceInfo, device, DRIVER_VERSION);
    const char *library = library_of(call, platform);
    entry_id id = 0;
    if (enter()) {
        id = INTERN(DEVICE, intern_string(name), intern_string(platform_name), intern_string(driver),
                    intern_string(library));
        leave();
    }
    free(name);
    free(platform_name);
    free(driver);
    return id;
}

struct headers {
    uint32_t count;
    const handle *programs;
    const char *const *names;
};

static entry_id begin_build(struct call *call, handle program, handle wanted, const char *options,
                            struct headers headers) {
    enum { FIXED = 5 };
    if (!is_program(program)) return 0;
    entry_id device = describe(call, device_of(call, program, wanted)), id = 0;
    char *folder = getcwd(NULL, 0);
    word *words = calloc(FIXED + 2 * (size_t)headers.count, sizeof(word));
    if (words && enter()) {
        struct object *object = find_as(program, PROGRAM);
        size_t count = FIXED;
        for (uint32_t index = 0; headers.programs && headers.names && index < headers.count; index++) {
            struct object *header = find_as(headers.programs[index], PROGRAM);
            if (!header) break;
            words[count++] = intern_string(headers.names[index]);
            words[count++] = header->source;
        }
        if (object) {
            word fixed[FIXED] = {object->source, object->value, intern_string(options),
                                 intern_string(folder), device};
            memcpy(words, fixed, sizeof fixed);
            id = object->id = intern(BUILD, words, count, NULL);
        }
        leave();
    }
    free(words);
    free(folder);
    return id;
}

static status end_build(entry_id build, status code) {
    if (build && code && enter()) {
        INTERN(FAILED_BUILD, build, (word)code);
        leave();
    }
    return code;
}

status watch_clBuildProgram(struct call *call, handle program, uint32_t count, const handle *devices,
                            const char *options, pointer a, pointer b) {
    handle wanted = count && devices ? devices[0] : NULL;
    entry_id build = begin_build(call, program, wanted, options, (struct headers){0});
    return end_build(build, forward_clBuildProgram(call, program, count, devices, options, a, b));
}

status watch_clCompileProgram(struct call *call, handle program, uint32_t count,
                              const handle *devices, const char *options, uint32_t header_count,
                              const handle *headers, const char *const *names, pointer a, pointer b) {
    handle wanted = count && devices ? devices[0] : NULL;
    struct headers given = {header_count, headers, names};
    entry_id build = begin_build(call, program, wanted, options, given);
    return end_build(build, forward_clCompileProgram(call, program, count, devices, options,
                                                     header_count, headers, names, a, b));
}

handle watch_clLinkProgram(struct call *call, handle a, uint32_t b, pointer c, pointer d,
                           uint32_t count, const handle *programs, pointer e, pointer f,
                           status *code) {
    handle program = forward_clLinkProgram(call, a, b, c, d, count, programs, e, f, code);
    word *words = program && programs ? calloc(count, sizeof(word)) : NULL;
    for (uint32_t index = 0; words && index < count; index++) words[index] = id_of(programs[index]);
    if (words && enter()) {
        struct object *object = add(program, PROGRAM, 0);
        if (object) object->id = intern(LINK, words, count, NULL);
        leave();
    }
    free(words);
    return program;
}

/* A host that caches binaries may load one in the same run. Its hash leads back to the source. */
status watch_clGetProgramInfo(struct call *call, handle program, uint32_t query, size_t size,
                              void *value, size_t *a) {
    status code = forward_clGetProgramInfo(call, program, query, size, value, a);
    entry_id id = !code && value && query == PROGRAM_BINARIES ? id_of(program) : 0;
    if (!id) return code;
    size_t sizes[MOST_DEVICES];
    size_t bytes = ask(call, AT_clGetProgramInfo, program, PROGRAM_BINARY_SIZES, sizes, sizeof sizes);
    for (size_t index = 0; index < bytes / sizeof *sizes && index < size / sizeof(pointer); index++) {
        pointer binary = ((pointer *)value)[index];
        word hash = binary ? hash_bytes(binary, sizes[index]) : 0;
        if (hash && enter()) {
            INTERN(BINARY, id, hash);
            leave();
        }
    }
    return code;
}

/* ---- Kernels */

static void add_kernel(struct call *call, entry_id program, handle kernel, const char *name) {
    uint32_t count = 0;
    if (!ask(call, AT_clGetKernelInfo, kernel, KERNEL_NUM_ARGS, &count, sizeof count) || !enter())
        return;
    entry_id id = INTERN(KERNEL, program, intern_string(name), count);
    if (count > MOST_ARGUMENTS) overflow();
    struct object *object = id && count <= MOST_ARGUMENTS ? add(kernel, KERNEL_OBJECT, count) : NULL;
    if (object) object->id = id;
    leave();
}

handle watch_clCreateKernel(struct call *call, handle program, const char *name, status *code) {
    status own = 0;
    if (!code) code = &own;
    handle kernel = forward_clCreateKernel(call, program, name, code);
    entry_id id = name ? id_of(program) : 0;
    if (id && kernel) {
        add_kernel(call, id, kernel, name);
    } else if (id && enter()) {
        INTERN(REFUSED_KERNEL, id, intern_string(name), (word)*code);
        leave();
    }
    return kernel;
}

status watch_clCreateKernelsInProgram(struct call *call, handle program, uint32_t room,
                                      handle *kernels, uint32_t *count) {
    uint32_t own = 0;
    if (!count && kernels) count = &own;
    status code = forward_clCreateKernelsInProgram(call, program, room, kernels, count);
    entry_id id = !code && kernels ? id_of(program) : 0;
    for (uint32_t index = 0; id && index < *count && index < room; index++) {
        char *name = ask_text(call, AT_clGetKernelInfo, kernels[index], KERNEL_FUNCTION_NAME);
        if (name) add_kernel(call, id, kernels[index], name);
        free(name);
    }
    return code;
}

handle watch_clCloneKernel(struct call *call, handle original, status *code) {
    handle kernel = forward_clCloneKernel(call, original, code);
    if (kernel && kernel != original && enter()) {
        struct object *from = find_as(original, KERNEL_OBJECT);
        struct object *to = from ? add(kernel, KERNEL_OBJECT, from->count) : NULL;
        if (to) {
            to->id = from->id;
            memcpy(to->arguments, from->arguments, from->count * sizeof *from->arguments);
        }
        leave();
    }
    return kernel;
}

/* The bytes of a vector or struct are not kept. */
static word bits_of(pointer value, size_t size) {
    union { uint8_t one; uint16_t two; uint32_t four; uint64_t eight; } bits = {.eight = 0};
    if (size <= sizeof bits) memcpy(&bits, value, size);
    return size == 1 ? bits.one : size == 2 ? bits.two : size == 4 ? bits.four : size == 8 ? bits.eight : 0;
}

static struct argument classify(size_t size, pointer value, bool is_accepted) {
    if (!value) return (struct argument){NO_VALUE, size, 0};
    handle object = NULL;
    if (size == sizeof object && is_accepted) {
        memcpy(&object, value, size);
    } else if (size == sizeof object) {
        /* The driver may have refused the call before it read `value`, which may point anywhere. */
        struct iovec to = {&object, size}, from = {(void *)value, size};
        if (process_vm_readv(getpid(), &to, 1, &from, 1, 0) != (ssize_t)size) object = NULL;
    }
    struct object *known = object ? find(object) : NULL;
    if (known && known->kind < PROGRAM) return (struct argument){known->kind, size, known->value};
    return (struct argument){VALUE, size, is_accepted ? bits_of(value, size) : 0};
}

static void set_argument(handle kernel, uint32_t index, struct argument argument, status code) {
    struct object *object = find_as(kernel, KERNEL_OBJECT);
    if (object && code) refuse_argument(object->id, object->count, code, index, argument);
    if (object && !code && index < object->count) object->arguments[index] = argument;
}

status watch_clSetKernelArg(struct call *call, handle kernel, uint32_t index, size_t size,
                            pointer value) {
    status code = forward_clSetKernelArg(call, kernel, index, size, value);
    if (enter()) {
        set_argument(kernel, index, classify(size, value, !code), code);
        leave();
    }
    return code;
}

status watch_clSetKernelArgSVMPointer(struct call *call, handle kernel, uint32_t index, pointer a) {
    status code = forward_clSetKernelArgSVMPointer(call, kernel, index, a);
    if (enter()) {
        set_argument(kernel, index, (struct argument){SHARED, sizeof a, 0}, code);
        leave();
    }
    return code;
}

/* ---- Launches */

struct sizes {
    uint32_t dimensions;
    const size_t *offset, *global, *local;
};

/* Gives the kernel's number of parameters. `launch->kernel` stays 0 if the kernel is not known. */
static uint32_t before_launch(struct launch *launch, handle kernel, struct sizes sizes) {
    memset(launch, 0, offsetof(struct launch, arguments));
    launch->dimensions = sizes.dimensions;
    launch->given = (sizes.global ? HAS_GLOBAL : 0) | (sizes.local ? HAS_LOCAL : 0) |
                    (sizes.offset ? HAS_OFFSET : 0);
    for (uint32_t at = 0; sizes.dimensions <= 3 && at < sizes.dimensions; at++) {
        if (sizes.global) launch->global[at] = sizes.global[at];
        if (sizes.local) launch->local[at] = sizes.local[at];
        if (sizes.offset) launch->offset[at] = sizes.offset[at];
    }
    if (!enter()) return 0;
    struct object *object = find_as(kernel, KERNEL_OBJECT);
    uint32_t count = object ? object->count : 0;
    if (object) {
        launch->kernel = object->id;
        memcpy(launch->arguments, object->arguments, count * sizeof *object->arguments);
        begin_launch(launch, count);
    }
    leave();
    return count;
}

static status after_launch(struct call *call, struct launch *launch, uint32_t count, handle kernel,
                           status code) {
    typedef status group_query(handle, handle, uint32_t, size_t, void *, size_t *);
    group_query *next = (group_query *)call->next[AT_clGetKernelWorkGroupInfo];
    size_t limit = 0;
    if (!launch->kernel) return code;
    if (code && next && !next(kernel, NULL, KERNEL_WORK_GROUP_SIZE, sizeof limit, &limit, NULL))
        launch->group_limit = limit;
    launch->code = (word)code;
    if (enter()) {
        end_launch(launch, count);
        leave();
    }
    return code;
}

status watch_clEnqueueNDRangeKernel(struct call *call, handle a, handle kernel, uint32_t dimensions,
                                    const size_t *offset, const size_t *global, const size_t *local,
                                    uint32_t b, pointer c, pointer d) {
    struct launch launch;
    uint32_t count = before_launch(&launch, kernel, (struct sizes){dimensions, offset, global, local});
    status code =
        forward_clEnqueueNDRangeKernel(call, a, kernel, dimensions, offset, global, local, b, c, d);
    return after_launch(call, &launch, count, kernel, code);
}

status watch_clEnqueueTask(struct call *call, handle a, handle kernel, uint32_t b, pointer c,
                           pointer d) {
    static const size_t one = 1;
    struct launch launch;
    uint32_t count = before_launch(&launch, kernel, (struct sizes){1, NULL, &one, &one});
    return after_launch(call, &launch, count, kernel, forward_clEnqueueTask(call, a, kernel, b, c, d));
}
