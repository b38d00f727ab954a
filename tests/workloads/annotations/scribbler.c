/* Annotates, and meanwhile writes junk over the memory that it shares with the recorder.
 * Usage: scribbler SEED */
#include <hotspur/annotate.h>

#include <unistd.h>

#include "../workload.h"
#include "wire/memory.h"
#include "wire/record.h"

static struct wire_memory find_memory(void)
{
    char line[512];
    unsigned long start = 0, end = 0;
    FILE *maps = fopen("/proc/self/maps", "r");
    while (fgets(line, sizeof line, maps) && !strstr(line, "memfd:hotspur")) {
    }
    fclose(maps);
    if (sscanf(line, "%lx-%lx", &start, &end) != 2 || !wire_size_is_valid(end - start))
        exit(1);
    return wire_memory_at((void *)start, end - start);
}

/* Mostly values that are valid, or at an edge. */
static uint64_t junk(void)
{
    uint64_t bits = (uint64_t)mrand48() << 32 ^ (uint64_t)mrand48();
    const uint64_t choices[] = {0, 0, 1, bits % 8, bits % 64, UINT64_MAX, UINT32_MAX, bits};
    return choices[lrand48() % 8];
}

/* Well-formed records with any contents get past the reader, to the code that pairs them. */
static size_t forge_records(uint8_t *segment)
{
    struct forged {
        struct wire_record record;
        struct wire_arguments arguments;
        uint64_t data[16];
    } *forged = (void *)segment;
    size_t count = WIRE_SEGMENT_BYTES / sizeof *forged;
    for (size_t i = 0; i < count; i++) {
        uint8_t kind = WIRE_FIRST_LONG + lrand48() % (WIRE_KIND_COUNT - WIRE_FIRST_LONG);
        if (i == 0 || kind == WIRE_DETACH || kind == WIRE_PAUSE || kind == WIRE_THREAD_IGNORE)
            kind = WIRE_THREAD;
        forged[i] = (struct forged){
            {kind, junk(), junk() % WIRE_TYPE_COUNT, sizeof forged->arguments / WIRE_WORD_BYTES,
             sizeof forged->data, junk(), junk(), junk(), junk()},
            {kind == WIRE_THREAD ? (uint64_t)getpid() : junk(),
             junk(),
             {{junk(), junk()}},
             {{junk()}}},
            {junk(), junk(), junk(), junk()},
        };
    }
    return count * sizeof *forged;
}

KEEP static void honest_work(void)
{
    BURN(0.002);
}

int main(int argc, char **argv)
{
    srand48(argc > 1 ? atol(argv[1]) : 0);
    HOTSPUR_MARKER("honest");
    struct wire_memory memory = find_memory();
    struct wire_header *header = memory.header;
    for (uint32_t ring = 1; ring <= 60; ring++) {
        uint8_t *segment = wire_segment(&memory, 100 + ring);
        size_t size_bytes = forge_records(segment);
        for (size_t i = 0; ring % 3 == 0 && i < 50; i++)
            segment[lrand48() % size_bytes] = junk();
        header->rings[ring].first_segment = ring % 10 == 0 ? junk() : 100 + ring;
        header->next_segments[100 + ring] = ring % 2 ? junk() : 100 + ring;
        header->rings[ring].written = ring % 4 ? size_bytes : ring % 8 ? 4 * 65536 : junk();
        header->ring_count = ring < 50 ? ring + 1 : UINT32_MAX;
        header->unserved_names[ring] = junk();
        ((uint32_t *)memory.names)[16 + ring] = junk();
        honest_work();
    }
    return 0;
}
