/* resolution.h: the resolver's second pass, as the steps that join it see it.
 *
 * The pass has three stages. First the steps choose, by symbols and samples, and ask for the
 * addresses they need with resolution_want(). Then the debug info is walked once for all of them.
 * Last, the steps read the locations and add their own rows.
 * A module is named by its id, and a `vaddr` is an address as the module's file states it.
 * Threads: one at a time. */
#pragma once

#include "record/resolve/resolver.h"
#include "symbols/debug_source.h"

struct resolution;

/* One address of the result. */
struct resolution_address {
    uint64_t vaddr;      /* Inside the instruction: for a return address, 1 is already taken off. */
    uint64_t self_count; /* Samples taken here. */
    uint64_t total_count; /* Samples with it anywhere in the stack; recursion counts each time. */
    uint32_t id;
    bool is_return;
    uint8_t wait_flags; /* Of the loops that it is in, as enum wait_site_flag. */
    uint32_t skid;      /* Starts as the result has it. What a step leaves here is written. */
};

struct code_range {
    uint64_t start_vaddr, end_vaddr;
};

const struct resolver_options *resolution_options(const struct resolution *resolution);
const struct store_reader *resolution_result(const struct resolution *resolution);
struct store_batch *resolution_batch(const struct resolution *resolution);
/* All samples of the result, in any module. */
uint64_t resolution_sample_count(const struct resolution *resolution);

/* The module's code, or NULL where the recorded build cannot be read. */
const struct object_file *resolution_object(struct resolution *resolution, uint32_t module);
/* Sorted by vaddr. Empty for a module that this pass leaves as it is. */
struct resolution_address *resolution_addresses(struct resolution *resolution, uint32_t module,
                                                size_t *count_out);

/* The code of the function around `vaddr`, by its symbol or else its unwind entry: the part with
 * the entry first, then its cold part if that is known. Gives the number of parts, 0 to 2. */
size_t resolution_extent(struct resolution *resolution, uint32_t module, uint64_t vaddr,
                         struct code_range out[2]);
/* The name of the function around `vaddr`, such as a call's target: "memcpy@plt". NULL if it has no
 * symbol. Valid for as long as the resolver. */
const char *resolution_name_at(struct resolution *resolution, uint32_t module, uint64_t vaddr);
/* The bytes of the function that starts there, or none. */
struct bytes resolution_code_at(struct resolution *resolution, uint32_t module, uint64_t vaddr);

/* Whether there is debug info for the module. Without it, all of a function has one location. */
bool resolution_has_debug_info(struct resolution *resolution, uint32_t module);

/* In the first stage: asks for the location of one more address. The result's own need no asking.
 */
void resolution_want(struct resolution *resolution, uint32_t module, uint64_t vaddr);

/* In the last stage: the innermost location of an address that was wanted. Never 0. */
uint32_t resolution_location(struct resolution *resolution, uint32_t module, uint64_t vaddr);
/* In the last stage: the location that one of the result's own addresses will have. */
uint32_t resolution_address_location(struct resolution *resolution, uint32_t module,
                                     const struct resolution_address *address);
/* How much a location tells: a name, then a line, then that it knows its function's place in the
 * source, then inlined functions. */
unsigned resolution_location_worth(const struct resolution *resolution, uint32_t id);
/* By id, old or new. Id 0 gives zeros and empty texts. Valid until a location is asked for. */
const struct location_row *resolution_location_row(const struct resolution *resolution,
                                                   uint32_t location);
const char *resolution_file_path(const struct resolution *resolution, uint32_t file);
/* The checksum that the compiler took of the file, or NULL. */
const struct debug_checksum *resolution_file_checksum(const struct resolution *resolution,
                                                      uint32_t file);
/* Where a source file of the module can be read: by the source maps, at its own path, in the source
 * folders, or from debuginfod. NULL if nowhere. Valid for as long as the resolver. */
const char *resolution_find_source(struct resolution *resolution, uint32_t module, uint32_t file);
