/* Keeps a bounded number of each kernel's launches: the first that differ, the first with each
 * group size, the first that do not divide evenly, and the least and greatest in each size and
 * argument. `record/sample.rs` in host-facts thins them out further. */
#include "recorder.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_FIRST = 64, MOST_SHAPES = 32, MOST_UNEVEN = 32, MOST_REFUSED = 32 };
enum { BUCKETS = 1024, MOST_BYTES = 16 << 20 };

/* The number of work-items, and the three sizes of each of `global`, `local` and `offset`. */
enum { SIZE_MEASURES = 10 };

struct extreme {
    int64_t value;
    entry_id slot;
};

struct sampler {
    struct sampler *next;
    entry_id kernel, in_flight;
    unsigned generation, first, shape_count, uneven, refused;
    bool has_extremes;
    word shapes[MOST_SHAPES];
    /* For each measure, the least and the greatest. */
    struct extreme extremes[][2];
};

static struct sampler *sampler_of(entry_id kernel, uint32_t count) {
    static struct sampler *buckets[BUCKETS];
    static size_t bytes;
    struct sampler **link = &buckets[kernel % BUCKETS];
    while (*link && (*link)->kernel != kernel) link = &(*link)->next;
    size_t size = sizeof **link + (SIZE_MEASURES + count) * sizeof(struct extreme[2]);
    if (!*link) {
        if (bytes >= MOST_BYTES || !(*link = calloc(1, size))) {
            overflow();
            return NULL;
        }
        bytes += size;
    } else if ((*link)->generation == generation) {
        return *link;
    }
    /* After a `fork`, the slots are still the parent's. */
    struct sampler *sampler = *link, *next = sampler->next;
    memset(sampler, 0, size);
    sampler->next = next;
    sampler->kernel = kernel;
    sampler->generation = generation;
    return sampler;
}

static size_t words_in(uint32_t count) {
    return (offsetof(struct launch, arguments) + count * sizeof(struct argument)) / sizeof(word);
}

static int64_t measure(const struct launch *launch, size_t index) {
    if (index < 3) return (int64_t)launch->global[index];
    if (index < 6) return (int64_t)launch->local[index - 3];
    if (index < 9) return (int64_t)launch->offset[index - 6];
    if (index == 9) {
        word items = 1;
        for (size_t at = 0; at < 3 && at < launch->dimensions; at++) items *= launch->global[at];
        return (int64_t)items;
    }
    const struct argument *argument = &launch->arguments[index - SIZE_MEASURES];
    if (argument->kind == NO_VALUE) return (int64_t)argument->size;
    if (argument->kind == VALUE && argument->size == 4) return (int32_t)argument->value;
    return (int64_t)argument->value;
}

/* 1000 work-items in groups of 64, or 1024 of them for an argument of 1000. */
static bool is_uneven(const struct launch *launch, uint32_t count) {
    for (size_t at = 0; at < 3; at++) {
        word global = launch->global[at], local = launch->local[at];
        if (local < 2) continue;
        if (global % local) return true;
        for (uint32_t index = 0; index < count; index++) {
            const struct argument *it = &launch->arguments[index];
            if (it->kind == VALUE && it->value && it->value < global && global - it->value < local)
                return true;
        }
    }
    return false;
}

static bool is_new_shape(struct sampler *sampler, const struct launch *launch) {
    if (sampler->shape_count == MOST_SHAPES) return false;
    word shape = hash_bytes(launch->local, sizeof launch->local) + launch->dimensions;
    for (unsigned index = 0; index < sampler->shape_count; index++)
        if (sampler->shapes[index] == shape) return false;
    sampler->shapes[sampler->shape_count++] = shape;
    return true;
}

/* Stores an entry while fewer than `most` new ones were counted. */
static bool keep(unsigned *counted, unsigned most, enum entry kind, const void *words, size_t count) {
    bool is_new = false;
    if (*counted >= most || !intern(kind, words, count, &is_new)) return false;
    *counted += is_new;
    return true;
}

static void keep_extremes(struct sampler *sampler, const struct launch *launch, uint32_t count,
                          bool is_kept) {
    for (size_t index = 0; index < SIZE_MEASURES + count; index++) {
        int64_t value = measure(launch, index);
        for (int end = 0; end < 2; end++) {
            struct extreme *extreme = &sampler->extremes[index][end];
            if (sampler->has_extremes && (end ? value <= extreme->value : value >= extreme->value))
                continue;
            extreme->value = value;
            if (!is_kept) overwrite(&extreme->slot, LAUNCH, (const word *)launch, words_in(count));
        }
    }
    sampler->has_extremes = true;
}

void begin_launch(const struct launch *launch, uint32_t count) {
    struct sampler *sampler = sampler_of((entry_id)launch->kernel, count);
    if (sampler) overwrite(&sampler->in_flight, LAUNCH, (const word *)launch, words_in(count));
}

void end_launch(const struct launch *launch, uint32_t count) {
    struct sampler *sampler = sampler_of((entry_id)launch->kernel, count);
    if (!sampler) return;
    size_t words = words_in(count);
    if (launch->code) {
        keep(&sampler->refused, MOST_REFUSED, LAUNCH, launch, words);
    } else {
        bool is_new = is_new_shape(sampler, launch);
        bool is_kept = keep(&sampler->first, MOST_FIRST, LAUNCH, launch, words) ||
                       (is_new && intern(LAUNCH, (const word *)launch, words, NULL)) ||
                       (sampler->uneven < MOST_UNEVEN && is_uneven(launch, count) &&
                        keep(&sampler->uneven, MOST_UNEVEN, LAUNCH, launch, words));
        keep_extremes(sampler, launch, count, is_kept);
    }
    erase(sampler->in_flight);
}

void refuse_argument(entry_id kernel, uint32_t count, int32_t code, uint32_t index,
                     struct argument argument) {
    struct sampler *sampler = sampler_of(kernel, count);
    word words[] = {kernel, (word)code, index, argument.kind, argument.size, argument.value};
    if (sampler) keep(&sampler->refused, MOST_REFUSED, REFUSED_ARG, words, sizeof words / sizeof *words);
}
