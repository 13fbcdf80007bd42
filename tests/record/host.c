/* A host that does what its arguments say, in order, and prints each call that the driver refuses.
 *
 *   text TEXT, file PATH, stripped PATH   add to the source; `stripped` drops the #include lines
 *   build OPTIONS                         builds the source, and starts a new one
 *   link NAME TEXT                        compiles it with that header, and links it
 *   save PATH, load PATH                  the program's binary
 *   kernel NAME
 *   buffer INDEX BYTES, local INDEX BYTES, int INDEX VALUE, long INDEX VALUE
 *   launch GLOBAL LOCAL
 *   sweep INDEX COUNT                     four threads launch with each value below COUNT as that int
 *   say TEXT, wait, crash, exit STATUS
 *
 * With -DOPENED it opens the loader itself. */
#define _GNU_SOURCE
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifdef OPENED
#define CL(name) ((__typeof__(&cl##name))dlsym(dlopen("libOpenCL.so.1", RTLD_NOW), "cl" #name))
#else
#define CL(name) cl##name
#endif

enum { ROOM = 1 << 22, THREADS = 4 };

static cl_device_id device;
static cl_context context;
static cl_command_queue queue;
static cl_program program;
static cl_kernel kernel;
static char source[ROOM];
static char **words;

static const char *word(void) { return *++words; }
static long number(void) { return strtol(word(), NULL, 10); }
static int is(const char *command) { return strcmp(*words, command) == 0; }

static void report(const char *call, cl_int status) {
    if (status != CL_SUCCESS) printf("%s: %d\n", call, status);
}

static void add(const char *text) { strncat(source, text, ROOM - 1 - strlen(source)); }

static FILE *open_or_exit(const char *path, const char *mode) {
    FILE *file = fopen(path, mode);
    if (!file) exit(99);
    return file;
}

static void add_file(const char *path, int keeps_includes) {
    FILE *file = open_or_exit(path, "r");
    char line[4096];
    while (fgets(line, sizeof line, file))
        if (keeps_includes || strncmp(line, "#include", 8) != 0) add(line);
    fclose(file);
}

static cl_program create(const char *text) {
    return CL(CreateProgramWithSource)(context, 1, &text, NULL, NULL);
}

static void build(const char *options) {
    report("build", CL(BuildProgram)(program, 1, &device, options, NULL, NULL));
    source[0] = 0;
}

static void compile_and_link(void) {
    const char *name = word();
    cl_program header = create(word()), object = create(source);
    report("compile", CL(CompileProgram)(object, 1, &device, "", 1, &header, &name, NULL, NULL));
    program = CL(LinkProgram)(context, 1, &device, "", 1, &object, NULL, NULL, NULL);
}

static void save(const char *path) {
    static unsigned char bytes[ROOM];
    unsigned char *binary = bytes;
    size_t size = 0;
    CL(GetProgramInfo)(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL);
    CL(GetProgramInfo)(program, CL_PROGRAM_BINARIES, sizeof binary, (void *)&binary, NULL);
    FILE *file = open_or_exit(path, "wb");
    fwrite(bytes, 1, size, file);
    fclose(file);
}

static void load(const char *path) {
    static unsigned char bytes[ROOM];
    const unsigned char *binary = bytes;
    FILE *file = open_or_exit(path, "rb");
    size_t size = fread(bytes, 1, ROOM, file);
    fclose(file);
    program = CL(CreateProgramWithBinary)(context, 1, &device, &size, &binary, NULL, NULL);
    build("");
}

static void set_argument(void) {
    char kind = **words;
    int is_local = is("local");
    cl_uint index = (cl_uint)number();
    cl_long value = number();
    cl_int narrow = (cl_int)value;
    cl_int status;
    if (kind == 'b') {
        cl_mem buffer = CL(CreateBuffer)(context, CL_MEM_READ_WRITE, (size_t)value, NULL, NULL);
        status = CL(SetKernelArg)(kernel, index, sizeof(cl_mem), (void *)&buffer);
    } else if (is_local) {
        status = CL(SetKernelArg)(kernel, index, (size_t)value, NULL);
    } else if (kind == 'i') {
        status = CL(SetKernelArg)(kernel, index, sizeof narrow, &narrow);
    } else {
        status = CL(SetKernelArg)(kernel, index, sizeof value, &value);
    }
    report("argument", status);
}

static void launch(cl_kernel which, size_t global, size_t local) {
    const size_t *group = local ? &local : NULL;
    report("launch", CL(EnqueueNDRangeKernel)(queue, which, 1, NULL, &global, group, 0, NULL, NULL));
}

struct sweep {
    cl_uint index;
    cl_int count;
    char name[64];
};

static void *sweep_in_thread(void *data) {
    const struct sweep *sweep = data;
    cl_kernel own = CL(CreateKernel)(program, sweep->name, NULL);
    for (cl_int value = 0; value < sweep->count; value++) {
        CL(SetKernelArg)(own, sweep->index, sizeof value, &value);
        launch(own, 1, 1);
    }
    return NULL;
}

static void sweep(void) {
    struct sweep sweep;
    sweep.index = (cl_uint)number();
    sweep.count = (cl_int)number();
    CL(GetKernelInfo)(kernel, CL_KERNEL_FUNCTION_NAME, sizeof sweep.name, sweep.name, NULL);
    pthread_t threads[THREADS];
    for (int at = 0; at < THREADS; at++) pthread_create(&threads[at], NULL, sweep_in_thread, &sweep);
    for (int at = 0; at < THREADS; at++) pthread_join(threads[at], NULL);
}

static void obey(void) {
    cl_int status;
    if (is("text")) {
        add(word());
    } else if (is("file") || is("stripped")) {
        int keeps_includes = is("file");
        add_file(word(), keeps_includes);
    } else if (is("build")) {
        program = create(source);
        build(word());
    } else if (is("link")) {
        compile_and_link();
    } else if (is("save")) {
        save(word());
    } else if (is("load")) {
        load(word());
    } else if (is("kernel")) {
        kernel = CL(CreateKernel)(program, word(), &status);
        report("kernel", status);
    } else if (is("launch")) {
        size_t global = (size_t)number();
        launch(kernel, global, (size_t)number());
    } else if (is("sweep")) {
        sweep();
    } else if (is("say")) {
        puts(word());
    } else if (is("wait")) {
        pause();
    } else if (is("crash")) {
        abort();
    } else if (is("exit")) {
        exit((int)number());
    } else {
        set_argument();
    }
}

int main(int count, char **arguments) {
    (void)count;
    cl_platform_id platform;
    if (CL(GetPlatformIDs)(1, &platform, NULL) != CL_SUCCESS) return 98;
    CL(GetDeviceIDs)(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
    context = CL(CreateContext)(NULL, 1, &device, NULL, NULL, NULL);
    queue = CL(CreateCommandQueue)(context, device, 0, NULL);
    for (words = arguments + 1; *words; words++) {
        obey();
        CL(Finish)(queue);
        fflush(stdout);
    }
    return 0;
}
