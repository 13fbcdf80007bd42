/* A call reaches the library in one of three ways, and no single one covers every host:
 *
 *   - The host is linked to a loader, and the library is preloaded in front of that.
 *   - The host opens a loader itself, and `dlsym` gives it one of the library's functions.
 *   - The loader has layers, as ocl-icd and Khronos's do and the CUDA toolkit's does not. This also
 *     serves a loader that is linked statically, or opened with RTLD_DEEPBIND.
 *
 * Each way goes on to the function that the host would have had, so a call may come by twice. */
#include "calls.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <string.h>

#define EXPORTED __attribute__((visibility("default")))

enum { INVALID_VALUE = -30, INVALID_OPERATION = -59 };

static function after_preload[TABLE_SIZE], after_dlsym[TABLE_SIZE], after_layer[TABLE_SIZE];

/* For each function and not for all, since a build's callback may create kernels. */
static __thread bool is_inside[TABLE_SIZE];

#define ROUTES(place, result, name, parameters, arguments) \
    static result route_##name(function *next, UNPACK parameters) { \
        if (is_inside[place]) return ((name##_type *)next[place]) arguments; \
        struct call call = {next, errno}; \
        is_inside[place] = true; \
        result answer = watch_##name(&call, UNPACK arguments); \
        is_inside[place] = false; \
        errno = call.error_number; \
        return answer; \
    } \
    static result layer_##name parameters { return route_##name(after_layer, UNPACK arguments); }
WATCHED(ROUTES)

/* ---- Finding the loader */

typedef void *dlsym_type(void *, const char *);

/* The library's `dlsym` must end in a jump to the real one, which looks at its return address to
 * tell what RTLD_NEXT means. Compilers make that jump on these processors. */
#if defined __GLIBC__ && defined __LP64__ && defined __x86_64__
#define FIRST_GLIBC "GLIBC_2.2.5"
#elif defined __GLIBC__ && defined __LP64__ && defined __aarch64__
#define FIRST_GLIBC "GLIBC_2.17"
#endif

#ifdef FIRST_GLIBC
static dlsym_type *real_dlsym(void) {
    static dlsym_type *real;
    dlsym_type *found = __atomic_load_n(&real, __ATOMIC_RELAXED);
    if (!found) {
        found = (dlsym_type *)dlvsym(RTLD_NEXT, "dlsym", FIRST_GLIBC);
        __atomic_store_n(&real, found, __ATOMIC_RELAXED);
    }
    return found;
}
#else
static dlsym_type *real_dlsym(void) { return dlsym; }
#endif

static bool is_own(void *address) {
    Dl_info own, other;
    return dladdr(after_layer, &own) && dladdr(address, &other) && own.dli_fbase == other.dli_fbase;
}

static void bind_one(function *next, int place, void *address) {
    function unset = NULL;
    __atomic_compare_exchange_n(&next[place], &unset, (function)address, false, __ATOMIC_RELEASE,
                                __ATOMIC_RELAXED);
}

/* Makes `address` the next function, unless there is one. Its library is kept from being unloaded,
 * and answers the queries. */
static void bind_next(function *next, int place, void *address) {
    Dl_info info;
    void *library = dladdr(address, &info) ? dlopen(info.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : NULL;
#define BIND_QUERY(place, name) bind_one(next, place, real_dlsym()(library, #name));
    if (library) {
        QUERIES(BIND_QUERY)
        BIND_QUERY(AT_clGetProgramInfo, clGetProgramInfo)
    }
    bind_one(next, place, address);
    dlerror();
}

/* Looks in a library that is already loaded, and in those that it needs. */
static void *seek_from(const char *path, const char *name) {
    void *library = path && path[0] ? dlopen(path, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    if (!library) return NULL;
    void *address = real_dlsym()(library, name);
    dlclose(library);
    return address && !is_own(address) ? address : NULL;
}

struct nth_library {
    size_t skipped;
    char path[PATH_MAX];
};

static int take_nth(struct dl_phdr_info *info, size_t size, void *data) {
    struct nth_library *nth = data;
    (void)size;
    if (nth->skipped--) return 0;
    nth->path[0] = 0;
    if (info->dlpi_name && strlen(info->dlpi_name) < PATH_MAX) strcpy(nth->path, info->dlpi_name);
    return 1;
}

/* RTLD_NEXT does not find the loader of a plug-in, such as the one in PyOpenCL's wheel. */
static bool bind_preloaded(int place, const char *name, void *caller) {
    int saved = errno;
    Dl_info info;
    void *address = real_dlsym()(RTLD_NEXT, name);
    if (!address && dladdr(caller, &info)) address = seek_from(info.dli_fname, name);
    struct nth_library nth;
    for (size_t index = 0; !address; index++) {
        nth.skipped = index;
        if (!dl_iterate_phdr(take_nth, &nth)) break;
        address = seek_from(nth.path, name);
    }
    if (address) bind_next(after_preload, place, address);
    errno = saved;
    return address;
}

/* ---- Preloading */

#define REFUSE_status return INVALID_OPERATION
#define REFUSE_handle return code ? *code = INVALID_OPERATION : 0, NULL
#define PRELOADED(place, result, name, parameters, arguments) \
    EXPORTED result name parameters { \
        if (!__atomic_load_n(&after_preload[place], __ATOMIC_ACQUIRE) && \
            !bind_preloaded(place, #name, __builtin_return_address(0))) \
            REFUSE_##result; \
        return route_##name(after_preload, UNPACK arguments); \
    }
WATCHED(PRELOADED)

/* ---- dlsym */

#ifdef FIRST_GLIBC
#define OPENED(place, result, name, parameters, arguments) \
    static result opened_##name parameters { return route_##name(after_dlsym, UNPACK arguments); }
WATCHED(OPENED)

/* The library's function for `name`, or NULL if the host is to have the real one. */
__attribute__((noinline)) static void *stand_in(void *library, const char *name) {
#define ROW(place, result, name, parameters, arguments) {#name, place, (void *)opened_##name},
    static const struct {
        const char *name;
        int place;
        void *own;
    } rows[] = {WATCHED(ROW)};
    for (size_t index = 0; index < sizeof rows / sizeof *rows; index++) {
        if (strcmp(name, rows[index].name) != 0) continue;
        int saved = errno, place = rows[index].place;
        void *address = real_dlsym()(library, name);
        if (address && !is_own(address)) bind_next(after_dlsym, place, address);
        errno = saved;
        return address && after_dlsym[place] == (function)address ? rows[index].own : NULL;
    }
    return NULL;
}

EXPORTED void *dlsym(void *restrict library, const char *restrict name) {
    if (library != RTLD_DEFAULT && library != RTLD_NEXT && name[0] == 'c' && name[1] == 'l') {
        void *own = stand_in(library, name);
        if (own) return own;
    }
    return real_dlsym()(library, name);
}
#endif

/* ---- The layer */

static bool is_layer;

EXPORTED status clGetLayerInfo(uint32_t query, size_t room, void *value, size_t *size) {
    enum { API_VERSION = 0x4240, NAME = 0x4241 };
    static const uint32_t version = 100;
    static const char name[] = "cllint record";
    size_t length = query == NAME ? sizeof name : sizeof version;
    if ((query != API_VERSION && query != NAME) || (value && room < length)) return INVALID_VALUE;
    if (value) memcpy(value, query == NAME ? (const void *)name : &version, length);
    if (size) *size = length;
    return 0;
}

/* A second loader in the process is refused, and goes on without the layer. */
EXPORTED status clInitLayer(uint32_t count, const function *next, uint32_t *own_count,
                            const function **own) {
    /* The loader fills in what is null. Some read as many entries as they have themselves. */
    static function table[4 * TABLE_SIZE];
    if (!next || !own_count || !own || __atomic_exchange_n(&is_layer, true, __ATOMIC_ACQUIRE))
        return INVALID_VALUE;
    if (count > TABLE_SIZE) count = TABLE_SIZE;
    memset(after_layer, 0, sizeof after_layer);
    memcpy(after_layer, next, count * sizeof *next);
#define LAYERED(place, result, name, parameters, arguments) \
    table[place] = after_layer[place] ? (function)layer_##name : NULL;
    WATCHED(LAYERED)
    *own_count = count;
    *own = table;
    return 0;
}

/* ocl-icd 2.3.5 passes over a layer that lacks these two. */
EXPORTED status clInitLayerWithProperties(uint32_t count, const function *next, uint32_t *own_count,
                                          const function **own, const void *properties) {
    (void)properties;
    return clInitLayer(count, next, own_count, own);
}

EXPORTED status clDeinitLayer(void) {
    __atomic_store_n(&is_layer, false, __ATOMIC_RELEASE);
    return 0;
}
