/* code_fixture.h: a flow graph from machine code that a test spells out. */
#pragma once

#include "isa/flow_graph.h"

enum {
    CODE_VADDR = 0x1000
};

/* `hex` is pairs of digits, with blanks anywhere between them. The bytes live in the arena. */
struct bytes code_fixture_bytes(const char *hex, struct arena *arena);
/* Of 64-bit code at CODE_VADDR. */
struct flow_graph code_fixture_graph(const char *hex);
