/* The library that `cllint record` loads into the host. It passes every call on unchanged, and
 * notes the interesting ones in a journal, which `src/record/journal.rs` reads.
 *
 *   routes.c    how calls arrive: preloading, `dlsym` and the loader's layers
 *   watch.c     what is noted of each call
 *   objects.c   what is known of each live handle
 *   launches.c  which of a kernel's launches are kept
 *   journal.c   the file that all processes share
 *
 * It runs inside other people's programs. So it holds no file descriptor, starts no thread, prints
 * nothing, never holds its lock during a call to the driver, and gives up a note rather than fail. */
#ifndef RECORDER_H
#define RECORDER_H

#define _GNU_SOURCE
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef uint64_t word;

/* ---- journal.c. All but `enter` need the lock. */

/* An entry's place in the journal, in words. Equal entries have one id, and 0 is none. */
typedef uint32_t entry_id;

/* Beside each kind are its words. A name, a path and the like are the id of a TEXT. */
enum entry {
    TEXT = 1,        /* length, bytes... */
    DEVICE,          /* name, platform, driver version, driver library */
    BUILD,           /* source, hash of the binary, options, folder, device, (name, text)... */
    LINK,            /* build... */
    FAILED_BUILD,    /* build, code */
    BINARY,          /* build or link, hash */
    KERNEL,          /* build or link, name, number of parameters */
    REFUSED_KERNEL,  /* build or link, name, code */
    REFUSED_ARG,     /* kernel, code, index, argument */
    LAUNCH,          /* a `struct launch` */
};

/* Takes the lock, and is false if nothing can be noted now. */
bool enter(void);
void leave(void);
/* Differs from the parent's in the child of a `fork`. */
extern unsigned generation;

word hash_bytes(const void *bytes, size_t length);
entry_id intern(enum entry kind, const word *words, size_t count, bool *is_new);
entry_id intern_text(size_t count, const char *const *parts, const size_t *lengths);
entry_id intern_string(const char *text);
/* Writes over `*slot`, which is made if it is 0. Its kind and size must stay the same. */
void overwrite(entry_id *slot, enum entry kind, const word *words, size_t count);
void erase(entry_id slot);
/* Tells the user that something was left out for lack of room. */
void overflow(void);

#define INTERN(kind, ...) \
    intern(kind, (word[]){__VA_ARGS__}, sizeof((word[]){__VA_ARGS__}) / sizeof(word), NULL)

/* ---- objects.c. All need the lock. */

enum kind { UNSET, VALUE, NO_VALUE, BUFFER, IMAGE, SAMPLER, PIPE, SHARED, PROGRAM, KERNEL_OBJECT };

enum { MOST_ARGUMENTS = 256 };

struct argument {
    word kind;
    /* What the driver was told. */
    word size;
    /* The bits of a VALUE of up to 8 bytes, or the bytes of a BUFFER. */
    word value;
};

struct object {
    struct object *next;
    const void *handle;
    enum kind kind;
    uint32_t references;
    /* A buffer's bytes, or the hash of a program's binary. */
    word value;
    /* A program's text. */
    entry_id source;
    /* A program's latest BUILD or its LINK, or a kernel's KERNEL. */
    entry_id id;
    uint32_t count;
    struct argument arguments[];
};

struct object *find(const void *handle);
struct object *find_as(const void *handle, enum kind kind);
struct object *add(const void *handle, enum kind kind, uint32_t count);
void release(const void *handle);

/* ---- launches.c. All need the lock. */

enum { HAS_GLOBAL = 1, HAS_LOCAL = 2, HAS_OFFSET = 4 };

struct launch {
    word kernel;
    /* The driver's refusal, and then the largest group that it takes for this kernel. */
    word code, group_limit;
    word dimensions, given;
    word global[3], local[3], offset[3];
    /* Only the kernel's own are stored. */
    struct argument arguments[MOST_ARGUMENTS];
};

/* Before the driver is called, in case the process does not survive that. */
void begin_launch(const struct launch *launch, uint32_t count);
void end_launch(const struct launch *launch, uint32_t count);
void refuse_argument(entry_id kernel, uint32_t count, int32_t code, uint32_t index,
                     struct argument argument);

#endif
