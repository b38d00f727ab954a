/* profile.h: one or many results, read as one. The tables of all parts are joined, and every id is
 * renumbered to match, so only times, properties and statistics belong to a part.
 * Threads: immutable once open, so any number may share a profile. */
#pragma once

#include "profile/read_ahead.h"
#include "store/reader.h"
#include "store/sample_rules.h"
#include "store/sample_sums.h"
#include "store/task_lanes.h"

struct profile;

struct profile_part {
    const char *path;
    bool is_stand_in; /* It was made from the file at that path. */
    struct store_reader *reader;
    uint64_t start_ns; /* When the target or its job started, on this part's own clock. */
    uint32_t id_bases[TABLE_COUNT]; /* What is added to the ids in the file. */
};

/* Each path is a result file, or a folder whose *.hsp files are the parts of one. */
struct error *profile_open(const char *const *paths, size_t path_count, struct profile **out);
/* The same, where a path may be a stand-in for the file that the user knows by that name. */
struct error *profile_open_as(const char *const *paths, const char *const *names, size_t path_count,
                              struct profile **out);
/* Opens the same paths as they are now. */
struct error *profile_open_again(const struct profile *profile, struct profile **out);
void profile_close(struct profile *profile);
DEFINE_CLEANUP(profile, profile_close)

/* There is at least one. */
const struct profile_part *profile_parts(const struct profile *profile, size_t *count_out);
/* The part that a row came from. The first for id 0. */
const struct profile_part *profile_part_of(const struct profile *profile, enum table table,
                                           uint32_t id);
/* A sentence for each part that is left out because it cannot be read. */
const char *const *profile_problems(const struct profile *profile, size_t *count_out);
/* Whether two parts are the same recording, as a file and its copy are. Gives the first such pair.
 */
bool profile_find_copy(const struct profile *profile, const struct profile_part **original_out,
                       const struct profile_part **copy_out);
/* The paths given to profile_open(), as a shell needs them. */
const char *profile_name(const struct profile *profile);
/* The same, one by one. */
const char *const *profile_given_paths(const struct profile *profile, size_t *count_out);
/* The sum over all parts. */
uint64_t profile_statistic(const struct profile *profile, enum statistic statistic);

/* As store_reader_rows() and store_reader_count(), with the same promises about ids. */
const void *profile_rows(const struct profile *profile, enum table table);
uint32_t profile_count(const struct profile *profile, enum table table);

/* What make() gives for the profile as recorded. It is called once, when that is first asked for,
 * and destroy() is called when the profile is closed. */
const void *profile_derived(const struct profile *profile,
                            void *(*make)(const struct profile *profile), void (*destroy)(void *));

/* The same profile with other rows, as many as before, in each table for which `rows` is not NULL.
 * It lives in the arena, and is not closed. */
const struct profile *profile_with_rows(const struct profile *profile,
                                        const void *const rows[TABLE_COUNT], struct arena *arena);
/* A copy to change, and give to the above. */
void *profile_copy_rows(const struct profile *profile, enum table table, struct arena *arena);
/* Undoes profile_with_rows(). */
const struct profile *profile_as_recorded(const struct profile *profile);

/* The same profile, but its scans end early once os_clock_monotonic_ns() passes the deadline, so
 * drop any answer that comes later. It lives in the arena, and is not closed. */
const struct profile *profile_with_deadline(const struct profile *profile, uint64_t deadline_ns,
                                            struct arena *arena);
bool profile_is_overdue(const struct profile *profile);

/* A walk over the blocks of an EVENTS table, or of the task stacks. Set the first five
 * fields, and zero the rest. */
struct profile_scan {
    const struct profile *profile;
    enum table table;
    /* Since the target started. Blocks that lie wholly outside are not read, and the caller tests
     * the rows of the others. */
    uint64_t from_ns, to_ns;
    column_set columns; /* The others may be left zero, which saves most of the time. */

    const struct profile_part *part; /* Of the current block. */
    const struct store_block *block;
    const void *rows;
    size_t row_count;

    /* Damaged blocks are skipped and counted. */
    uint64_t damaged_row_count;
    struct error *first_damage;

    size_t part_index, block_index;
    struct read_ahead blocks;
};

/* Moves to the next block. False at the end. */
bool profile_scan_next(struct profile_scan *scan);
/* For another order: moves to the block with that number, counted over all parts. False if it is
 * damaged or outside the range. */
bool profile_scan_block(struct profile_scan *scan, size_t number);
/* Moves there without reading it. False if it is outside the range, or the profile is overdue. */
bool profile_scan_peek(struct profile_scan *scan, size_t number);
/* Whether all rows of the current block lie in the range. */
bool profile_scan_is_inside(const struct profile_scan *scan);
size_t profile_block_count(const struct profile *profile, enum table table);
void profile_scan_release(struct profile_scan *scan);

/* Time since the target started. What came before that counts as 0. */
static inline uint64_t profile_part_time(const struct profile_part *part, uint64_t time_ns)
{
    return time_ns > part->start_ns ? time_ns - part->start_ns : 0;
}
