#include "agent/heap.h"

#include "agent/os.h"
#include "base/cleanup.h"

enum {
    CHUNK_BYTES = 1 << 18
};

static char *next;
static size_t left_bytes;

void *heap_alloc(size_t size_bytes)
{
    size_bytes = (size_bytes + 7) & ~(size_t)7;
    os_lock();
    if (size_bytes > left_bytes) {
        size_t chunk_bytes = MAX(size_bytes, (size_t)CHUNK_BYTES);
        next = os_pages_create(chunk_bytes);
        left_bytes = next ? chunk_bytes : 0;
    }
    void *block = next;
    if (block) {
        next += size_bytes;
        left_bytes -= size_bytes;
    }
    os_unlock();
    return block;
}
