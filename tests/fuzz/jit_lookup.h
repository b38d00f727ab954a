/* jit_lookup.h: asks an index of JIT code about the addresses that the seeds use. */
#pragma once

#include "fuzz.h"
#include "symbols/jit_index.h"

static inline void jit_look_up(const struct jit_index *index)
{
    for (uint64_t vaddr = 0x10000; vaddr < 0x10400; vaddr += 0x31) {
        for (uint64_t time_ns = 0; time_ns <= FUZZ_NOW_NS; time_ns += FUZZ_NOW_NS / 2) {
            const struct jit_code *code = jit_index_find(index, vaddr, time_ns).code;
            if (!code || !code->name)
                continue;
            fuzz_read_string(code->name);
            fuzz_read_string(jit_code_line(code, vaddr).file);
            fuzz_read_bytes((struct bytes){code->bytes, code->bytes ? code->size_bytes : 0});
            jit_code_next_line(code, vaddr - code->start_vaddr);
        }
    }
}
