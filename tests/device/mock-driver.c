/* An OpenCL driver that replays faults of real ones. A loader takes it as it takes any other.
 *
 * Compile it with -DFAULT=<one of enum fault> and -DNAME=<the device's name, in quotes>.
 * Unless the installation is broken, cllint's trivial kernel builds. Any other program does what
 * MOCK_BUILD says (crash, exit, hang, echo), or fails with the log in MOCK_LOG, or builds. */
#define _POSIX_C_SOURCE 200809L

#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum fault {
    NONE, CRASH_AT_START, CRASH_IN_COMPANY, HANG_AT_START, NO_PLATFORM, NOT_ALONE, NO_DEVICES,
    NO_COMPILER, NO_LINKER, OLD_DEVICE, NEWEST_VERSION
};
static const enum fault fault = FAULT;

enum { DEVICE_NOT_FOUND = -1, OUT_OF_HOST_MEMORY = -6, BUILD_FAILURE = -11, INVALID_VALUE = -30 };

typedef void (*function)(void);
static const function dispatch[256];

/* Every handle is this object: a loader reads only its first member. */
static struct {
    const function *dispatch;
} object = {dispatch};

static char *source;
static const char *build_log = "";

static int answer(const void *value, size_t size, size_t room, void *out, size_t *out_size) {
    if (out && room < size) return INVALID_VALUE;
    if (out) memcpy(out, value, size);
    if (out_size) *out_size = size;
    return 0;
}

#define TEXT(text) answer(text, strlen(text) + 1, room, out, out_size)
#define NUMBER(type, value) answer(&(type){value}, sizeof(type), room, out, out_size)

static int list_one(void **handles, uint32_t *count) {
    if (handles) handles[0] = &object;
    if (count) *count = 1;
    return 0;
}

static void *create(int *status, int code) {
    if (status) *status = code;
    return code ? NULL : &object;
}

static int is_old(void) { return fault == OLD_DEVICE || fault == NO_LINKER; }

static const char *version(void) {
    if (fault == NEWEST_VERSION) return "OpenCL 3.1 Mock";
    return is_old() ? "OpenCL 1.0 Mock" : "OpenCL 1.2 Mock";
}

/* Whether cllint has given the loader a folder of its own in place of the test's. */
static int is_alone(void) {
    const char *folder = getenv("OCL_ICD_VENDORS");
    return folder && !strstr(folder, "/vendors");
}

static void crash(void) {
    signal(SIGSEGV, SIG_DFL);
    raise(SIGSEGV);
}

/* Starts a helper, as compilers do, and writes both process ids to the file in MOCK_PIDS. */
static void hang(void) {
    pid_t helper = fork();
    const char *path = getenv("MOCK_PIDS");
    FILE *file = helper > 0 && path ? fopen(path, "w") : NULL;
    if (file) {
        fprintf(file, "%d %d\n", getpid(), helper);
        fclose(file);
    }
    sleep(600);
    _exit(0);
}

int clIcdGetPlatformIDsKHR(uint32_t room, void **platforms, uint32_t *count) {
    if (fault == CRASH_AT_START) crash();
    if (fault == CRASH_IN_COMPANY && !is_alone()) crash();
    if (fault == HANG_AT_START) hang();
    if (fault == NO_PLATFORM || (fault == NOT_ALONE && is_alone())) return -1001;
    printf("the mock driver says hello on stdout");
    fflush(stdout);
    return list_one(platforms, count);
}

static int platform_info(void *platform, uint32_t name, size_t room, void *out, size_t *out_size) {
    switch (name) {
    case 0x0900: return TEXT("FULL_PROFILE");
    case 0x0901: return TEXT(version());
    case 0x0902: return TEXT("Mock Platform");
    case 0x0903: return TEXT("Mock");
    case 0x0904: return TEXT("cl_khr_icd");
    case 0x0920: return TEXT("MOCK"); /* the suffix of its extension functions */
    default: return INVALID_VALUE;
    }
}

static int device_ids(void *platform, uint64_t type, uint32_t room, void **out, uint32_t *count) {
    return fault == NO_DEVICES ? DEVICE_NOT_FOUND : list_one(out, count);
}

static int device_info(void *device, uint32_t name, size_t room, void *out, size_t *out_size) {
    switch (name) {
    case 0x1000: return NUMBER(uint64_t, 4);     /* type: GPU */
    case 0x1003: return NUMBER(uint32_t, 3);     /* work-item dimensions */
    case 0x1016: return NUMBER(uint32_t, 1);     /* images */
    case 0x1023: return NUMBER(uint64_t, 16384); /* local memory */
    case 0x102B: return TEXT(NAME);
    case 0x102D: return TEXT("7.0"); /* the driver's version */
    case 0x102F: return TEXT(version());
    case 0x1030: return TEXT("cl_khr_fp64");
    case 0x103D: return is_old() ? INVALID_VALUE : TEXT("OpenCL C 1.2");
    default: return INVALID_VALUE;
    }
}

static void *create_context(void *properties, uint32_t count, void *devices, function notify,
                            void *data, int *status) {
    return create(status, 0);
}

static void *create_queue(void *context, void *device, uint64_t properties, int *status) {
    return create(status, fault == NO_COMPILER ? OUT_OF_HOST_MEMORY : 0);
}

static void *create_program(void *context, uint32_t count, const char **strings,
                            const size_t *lengths, int *status) {
    source = lengths && lengths[0] ? strndup(strings[0], lengths[0]) : strdup(strings[0]);
    return create(status, 0);
}

static int fail(const char *log) {
    build_log = log;
    return BUILD_FAILURE;
}

static int is_told_to(const char *action) {
    const char *told = getenv("MOCK_BUILD");
    return told && strcmp(told, action) == 0;
}

static int build(void *program, uint32_t count, void *devices, const char *options,
                 function notify, void *data) {
    if (fault == NO_COMPILER) return fail("compiler invocation failed");
    if (fault == NO_LINKER) return fail("Link failed");
    if (strstr(source, "void trivial(")) return 0;
    printf("compiling\n");
    fflush(stdout);
    if (is_told_to("crash")) crash();
    if (is_told_to("exit")) exit(0);
    if (is_told_to("hang")) hang();
    if (is_told_to("echo")) return fail(strdup(options));
    return getenv("MOCK_LOG") ? fail(getenv("MOCK_LOG")) : 0;
}

static int build_info(void *program, void *device, uint32_t name, size_t room, void *out,
                      size_t *out_size) {
    return name == 0x1183 ? TEXT(build_log) : INVALID_VALUE;
}

static void *create_kernel(void *program, const char *name, int *status) {
    return create(status, INVALID_VALUE);
}

void *clGetExtensionFunctionAddress(const char *name) {
    if (strcmp(name, "clIcdGetPlatformIDsKHR") == 0) return (void *)clIcdGetPlatformIDsKHR;
    return strcmp(name, "clGetPlatformInfo") == 0 ? (void *)platform_info : NULL;
}

/* The slots are those of `struct _cl_icd_dispatch`. A call to an empty one crashes. */
static const function dispatch[256] = {
    [1] = (function)platform_info,  [2] = (function)device_ids,   [3] = (function)device_info,
    [4] = (function)create_context, [9] = (function)create_queue, [26] = (function)create_program,
    [30] = (function)build,         [33] = (function)build_info,  [34] = (function)create_kernel,
};
