/* itt_unserved.c: counts the calls of every ITT function that the agent does not serve, including
 * those of stubs that are newer than it. */
#include <string.h>

#include "agent/emit.h"
#include "agent/itt.h"
#include "base/hash.h"

static uint32_t names[WIRE_UNSERVED_LIMIT];
static uintptr_t results[WIRE_UNSERVED_LIMIT];
/* LLVM's OpenMP runtime aborts on a null handle. This is as large as any that a program may read.
 */
static uint64_t blank_handle[16];

static uintptr_t count_call(size_t index)
{
    struct session *session = session_get();
    if (session) {
        struct wire_header *header = session->memory.header;
        if (!atomic_load_explicit(&header->unserved_names[index], memory_order_relaxed))
            header->unserved_names[index] = names[index];
        header
            ->unserved_counts[hash_u64((uintptr_t)&emit_thread) % WIRE_UNSERVED_ROW_COUNT][index]++;
    }
    return results[index];
}

/* Only its address tells a function which one it is, so there is one for each octal index. */
#define EACH_OF_8(X, high) \
    X(high##0) X(high##1) X(high##2) X(high##3) X(high##4) X(high##5) X(high##6) X(high##7)
#define EACH_OF_32(X, a, b, c, d) EACH_OF_8(X, a) EACH_OF_8(X, b) EACH_OF_8(X, c) EACH_OF_8(X, d)
#define EACH_INDEX(X)                 \
    EACH_OF_32(X, 00, 01, 02, 03)     \
    EACH_OF_32(X, 04, 05, 06, 07)     \
    EACH_OF_32(X, 010, 011, 012, 013) \
    EACH_OF_32(X, 014, 015, 016, 017)

#define AS_FUNCTION(index)                  \
    static uintptr_t unserved_##index(void) \
    {                                       \
        return count_call(index);           \
    }
#define AS_ADDRESS(index) unserved_##index,

EACH_INDEX(AS_FUNCTION)
static uintptr_t (*const functions[WIRE_UNSERVED_LIMIT])(void) = {EACH_INDEX(AS_ADDRESS)};

void *itt_unserved_function(const char *name)
{
    uint32_t id = names_id(name);
    size_t index = 0;
    os_lock();
    while (index < WIRE_UNSERVED_LIMIT && names[index] && names[index] != id)
        index++;
    if (index < WIRE_UNSERVED_LIMIT && !names[index]) {
        names[index] = id;
        results[index] = strstr(name, "_create") ? (uintptr_t)blank_handle : 0;
    }
    os_unlock();
    return index < WIRE_UNSERVED_LIMIT ? functions[index] : NULL;
}
