/* The journal is a file that every process of the run maps. What is stored in it outlives a crash,
 * and costs no system call. cllint has allocated all its blocks, so a full disk raises no SIGBUS.
 *
 * After a header and a hash table come the entries: a word of kind and length, a checksum, and the
 * words. No lock is shared between processes, since one may be killed at any point. An entry that
 * it leaves unfinished has a wrong checksum. */
#include "recorder.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define VARIABLE "CLLINT_JOURNAL"
#define MAGIC UINT64_C(0x31746e696c6c63)

enum { TABLE_SLOTS = 1 << 17, MOST_PROBES = 128, ENTRY_HEAD = 2 };

struct header {
    word magic;
    /* Whether a process has made a call, and whether something was left out. */
    word is_used, has_overflow;
    /* An entry at or before the end, from which to seek that. */
    word tail;
    entry_id table[TABLE_SLOTS];
};
enum { FIRST_ENTRY = sizeof(struct header) / sizeof(word) };

static char path[PATH_MAX];
static struct header *header;
static word *journal;
static size_t capacity;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
/* A signal handler that calls `exit` may release handles while its own thread holds the lock. */
static __thread volatile bool holds_lock;
static __thread bool locked_for_fork;
unsigned generation;

static void read_path(void) {
    const char *given = secure_getenv(VARIABLE);
    if (!path[0] && given && strlen(given) < sizeof path) strcpy(path, given);
}

/* The host may clear its environment later. The file's time shows that the library was loaded. */
__attribute__((constructor)) static void start(void) {
    int saved = errno;
    read_path();
    if (path[0]) utimensat(AT_FDCWD, path, NULL, 0);
    errno = saved;
}

static void before_fork(void) { locked_for_fork = enter(); }

static void after_fork(void) {
    if (locked_for_fork) leave();
}

static void after_fork_in_child(void) {
    generation++;
    after_fork();
}

static void map(int file) {
    struct stat status;
    if (fstat(file, &status) || status.st_size <= (off_t)sizeof(struct header)) return;
    size_t size = (size_t)status.st_size;
    struct header *mapped = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (mapped == MAP_FAILED) return;
    if (mapped->magic != MAGIC || pthread_atfork(before_fork, after_fork, after_fork_in_child)) {
        munmap(mapped, size);
        return;
    }
    madvise(mapped, size, MADV_DONTDUMP);
    mapped->is_used = 1;
    header = mapped;
    journal = (word *)mapped;
    capacity = size / sizeof(word);
}

static void open_journal(void) {
    /* `open` and `close` would let another thread cancel this one where the host expects none. */
    int state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &state);
    read_path();
    int file = open(path, O_RDWR | O_CLOEXEC);
    if (file >= 0) {
        map(file);
        close(file);
    }
    pthread_setcancelstate(state, NULL);
}

bool enter(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (holds_lock) return false;
    holds_lock = true;
    pthread_once(&once, open_journal);
    if (!journal) return holds_lock = false;
    pthread_mutex_lock(&lock);
    return true;
}

void leave(void) {
    pthread_mutex_unlock(&lock);
    holds_lock = false;
}

void overflow(void) { header->has_overflow = 1; }

static word mix(word hash, word next) {
    hash = (hash ^ next) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ hash >> 32;
}

word hash_bytes(const void *bytes, size_t length) {
    word hash = length;
    for (size_t at = 0; at < length; at += sizeof(word)) {
        word next = 0;
        memcpy(&next, (const char *)bytes + at, length - at < sizeof next ? length - at : sizeof next);
        hash = mix(hash, next);
    }
    return hash | 1;
}

static word head_of(enum entry kind, size_t count) { return (word)kind << 32 | count; }

/* It is never 0, which an erased entry has. */
static word checksum(word head, const word *words, size_t count) {
    word hash = mix(0, head);
    for (size_t index = 0; index < count; index++) hash = mix(hash, words[index]);
    return hash | 1;
}

/* Claiming the head and stating the length are one step, so the entries can always be walked. */
static entry_id reserve(word head) {
    word at = __atomic_load_n(&header->tail, __ATOMIC_RELAXED);
    if (at < FIRST_ENTRY) at = FIRST_ENTRY;
    while (at + ENTRY_HEAD + (uint32_t)head <= capacity) {
        word found = 0;
        if (__atomic_compare_exchange_n(&journal[at], &found, head, false, __ATOMIC_RELAXED,
                                        __ATOMIC_RELAXED)) {
            __atomic_store_n(&header->tail, at, __ATOMIC_RELAXED);
            return (entry_id)at;
        }
        at += ENTRY_HEAD + (uint32_t)found;
    }
    overflow();
    return 0;
}

static void fill(entry_id id, word sum, const word *words, size_t count) {
    memcpy(&journal[id + ENTRY_HEAD], words, count * sizeof(word));
    __atomic_store_n(&journal[id + 1], sum, __ATOMIC_RELEASE);
}

entry_id intern(enum entry kind, const word *words, size_t count, bool *is_new) {
    word head = head_of(kind, count), sum = checksum(head, words, count);
    entry_id own = 0;
    for (size_t probe = 0; probe < MOST_PROBES; probe++) {
        entry_id *slot = &header->table[((sum >> 1) + probe) % TABLE_SLOTS];
        entry_id id = __atomic_load_n(slot, __ATOMIC_ACQUIRE);
        if (!id) {
            if (!own && !(own = reserve(head))) return 0;
            fill(own, sum, words, count);
            if (is_new) *is_new = true;
            if (__atomic_compare_exchange_n(slot, &id, own, false, __ATOMIC_RELEASE,
                                            __ATOMIC_ACQUIRE))
                return own;
        }
        if (id + ENTRY_HEAD + count <= capacity && journal[id] == head && journal[id + 1] == sum &&
            !memcmp(&journal[id + ENTRY_HEAD], words, count * sizeof(word)))
            return id;
    }
    overflow();
    return own;
}

/* A length of 0 means none, as for a program's source. Hosts often count the null character too. */
static size_t length_of(const char *const *parts, const size_t *lengths, size_t index) {
    if (!parts[index]) return 0;
    return lengths && lengths[index] ? strnlen(parts[index], lengths[index]) : strlen(parts[index]);
}

entry_id intern_text(size_t count, const char *const *parts, const size_t *lengths) {
    size_t total = 0;
    for (size_t index = 0; index < count; index++) total += length_of(parts, lengths, index);
    size_t size = 1 + (total + sizeof(word) - 1) / sizeof(word);
    word *words = size <= capacity / 2 ? calloc(size, sizeof(word)) : NULL;
    if (!words) {
        overflow();
        return 0;
    }
    char *text = (char *)&words[1];
    for (size_t index = 0; index < count; index++) {
        size_t length = length_of(parts, lengths, index);
        if (length > total - words[0]) length = total - words[0];
        if (length) memcpy(text + words[0], parts[index], length);
        words[0] += length;
    }
    entry_id id = intern(TEXT, words, size, NULL);
    free(words);
    return id;
}

entry_id intern_string(const char *text) { return intern_text(1, &text, NULL); }

void overwrite(entry_id *slot, enum entry kind, const word *words, size_t count) {
    word head = head_of(kind, count);
    if (*slot || (*slot = reserve(head))) fill(*slot, checksum(head, words, count), words, count);
}

void erase(entry_id slot) {
    if (slot) journal[slot + 1] = 0;
}
