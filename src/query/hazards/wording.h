/* wording.h: a finding in words. The texts live as long as both the profile and the arena. */
#pragma once

#include "query/hazards/findings.h"

/* "load", "store" or "update", by enum access_flag. */
const char *wording_access(uint32_t flags);
/* "global", "stack", "heap", "thread-local", or "" if it is not known. */
const char *wording_region(const struct profile *profile, uint32_t place);
/* A variable's name without an offset, or else the region. */
const char *wording_data(const struct profile *profile, uint32_t place, struct arena *arena);
/* "file.c:12", or "function at 0x1234" where there is no line. */
const char *wording_place(const struct evidence *evidence,
                          const struct met_instruction *instruction, struct arena *arena);
/* The largest power of two, up to a line, that divides all the addresses. 0 if none was known. */
unsigned wording_alignment_bytes(uint64_t address_bits);

/* Sentences that say what was seen and how often, and what to do about it. */
const char *wording_evidence(const struct evidence *evidence, const struct finding *finding,
                             struct arena *arena);
const char *wording_remedy(const struct evidence *evidence, const struct finding *finding,
                           struct arena *arena);
