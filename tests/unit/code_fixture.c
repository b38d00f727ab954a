/* code_fixture.c: see code_fixture.h. */
#include "code_fixture.h"

#include <string.h>

struct bytes code_fixture_bytes(const char *hex, struct arena *arena)
{
    uint8_t *data = ARENA_ARRAY(arena, uint8_t, strlen(hex));
    size_t count = 0;
    for (int used = 0; sscanf(hex, " %2hhx%n", &data[count], &used) == 1; hex += used)
        count++;
    return (struct bytes){data, count};
}

struct flow_graph code_fixture_graph(const char *hex)
{
    struct flow_graph graph = {0};
    struct flow_source source = {.parts = {{CODE_VADDR, code_fixture_bytes(hex, &graph.arena)}},
                                 .part_count = 1};
    flow_graph_build(&source, &graph);
    return graph;
}
