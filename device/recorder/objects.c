/* The handles that the host holds. Their references are counted, since a driver gives a released
 * handle's address to the next object, which may come from a function that is not watched. */
#include "recorder.h"

#include <stdlib.h>

enum { BUCKET_BITS = 15, MOST_BYTES = 32 << 20 };

static struct object *buckets[1 << BUCKET_BITS];
static size_t bytes;

static size_t size_of(uint32_t count) {
    return sizeof(struct object) + count * sizeof(struct argument);
}

static struct object **link_to(const void *handle) {
    word hash = (uintptr_t)handle * UINT64_C(0x9e3779b97f4a7c15);
    struct object **link = &buckets[hash >> (64 - BUCKET_BITS)];
    while (*link && (*link)->handle != handle) link = &(*link)->next;
    return link;
}

static void drop(struct object **link) {
    struct object *object = *link;
    *link = object->next;
    bytes -= size_of(object->count);
    free(object);
}

struct object *find(const void *handle) { return *link_to(handle); }

struct object *find_as(const void *handle, enum kind kind) {
    struct object *object = find(handle);
    return object && object->kind == kind ? object : NULL;
}

struct object *add(const void *handle, enum kind kind, uint32_t count) {
    struct object **link = link_to(handle);
    if (*link) drop(link);
    struct object *object = bytes < MOST_BYTES ? calloc(1, size_of(count)) : NULL;
    if (!object) {
        overflow();
        return NULL;
    }
    bytes += size_of(count);
    object->next = *link;
    object->handle = handle;
    object->kind = kind;
    object->references = 1;
    object->count = count;
    return *link = object;
}

void release(const void *handle) {
    struct object **link = link_to(handle);
    if (*link && --(*link)->references == 0) drop(link);
}
