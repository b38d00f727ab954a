/* tables.h: the declaration of every table and column in a result. docs/format.md says what each
 * means. Names reach the disk: add tables and columns freely, but never rename or reuse one.
 *
 * Table kinds:
 *   LIST    The nth row written has id n. Id 0 means "none".
 *   KEYED   The first column is the row's id, and a later row replaces an earlier one. That column
 *           refers to the table itself, or to an earlier table whose rows this one extends.
 *   EVENTS  Too many rows to load; read by blocks, which state their time range and total weight.
 *
 * A column is X(row, TYPE, name, table that a REF refers to). The reader checks every REF, and one
 * into its own table must refer to a smaller id, so that chains end. */
#pragma once

/* T(ID, row struct without "_row", name on disk, kind) */
#define STORE_TABLES(T)                                             \
    T(PROPERTIES, property, "properties", LIST)                     \
    T(STATISTICS, statistic, "statistics", LIST)                    \
    T(ANCHORS, anchor, "anchors", LIST)                             \
    T(STRINGS, string, "strings", LIST)                             \
    T(EVENTS, event, "events", LIST)                                \
    T(PROCESSES, process, "processes", KEYED)                       \
    T(THREADS, thread, "threads", KEYED)                            \
    T(FIBERS, fiber, "fibers", KEYED)                               \
    T(MODULES, module, "modules", LIST)                             \
    T(ADDRESSES, address, "addresses", LIST)                        \
    T(STACKS, stack, "stacks", LIST)                                \
    T(RESTACKS, restack, "restacks", LIST)                          \
    T(LOSSES, loss, "losses", LIST)                                 \
    T(PAUSES, pause, "pauses", LIST)                                \
    T(NOTES, note, "notes", LIST)                                   \
    T(EVENT_TOTALS, event_total, "event_totals", KEYED)             \
    T(DATA_ACCESSES, data_access, "data_accesses", LIST)            \
    T(SAMPLES, sample, "samples", EVENTS)                           \
    T(TRACKS, track, "tracks", LIST)                                \
    T(TASK_TYPES, task_type, "task_types", LIST)                    \
    T(TASK_STACKS, task_stack, "task_stacks", LIST)                 \
    T(TASKS, task, "tasks", EVENTS)                                 \
    T(TASK_BLOCKS, task_block, "task_blocks", LIST)                 \
    T(TASK_RUNS, task_run, "task_runs", EVENTS)                     \
    T(FRAMES, frame, "frames", EVENTS)                              \
    T(MARKERS, marker, "markers", EVENTS)                           \
    T(COUNTERS, counter, "counters", LIST)                          \
    T(COUNTER_VALUES, counter_value, "counter_values", EVENTS)      \
    T(METADATA, metadata, "metadata", EVENTS)                       \
    T(RELATIONS, relation, "relations", EVENTS)                     \
    T(UNSERVED_CALLS, unserved_call, "unserved_calls", KEYED)       \
    T(WAIT_OBJECTS, wait_object, "wait_objects", LIST)              \
    T(WAITS, wait, "waits", EVENTS)                                 \
    T(DATA_PLACES, data_place, "data_places", LIST)                 \
    T(BURSTS, burst, "bursts", EVENTS)                              \
    T(BURST_ACCESSES, burst_access, "burst_accesses", EVENTS)       \
    T(BURST_HITS, burst_hit, "burst_hits", EVENTS)                  \
    T(FILES, file, "files", LIST)                                   \
    T(FUNCTIONS, function, "functions", LIST)                       \
    T(LOCATIONS, location, "locations", LIST)                       \
    T(SKIDS, skid, "skids", LIST)                                   \
    T(CODES, code, "codes", LIST)                                   \
    T(CODE_LINES, code_line, "code_lines", LIST)                    \
    T(CODE_NAMES, code_name, "code_names", LIST)                    \
    T(JIT_ADDRESSES, jit_address, "jit_addresses", KEYED)           \
    T(SOURCES, source, "sources", KEYED)                            \
    T(SYMBOLS, symbol, "symbols", KEYED)                            \
    T(WAIT_SITES, wait_site, "wait_sites", KEYED)                   \
    T(OBJECT_SYMBOLS, object_symbol, "object_symbols", KEYED)       \
    T(DATA_NAMES, data_name, "data_names", KEYED)                   \
    T(MODULE_STATES, module_state, "module_states", KEYED)          \
    T(PARTS, part, "parts", LIST)                                   \
    T(POOL, pool, "pool", LIST)                                     \
    T(SAMPLE_SUMS, sample_sum, "sample_sums", EVENTS)               \
    T(DIGEST, digest, "digest", EVENTS)                             \
    T(DIGEST_ADDRESSES, digest_address, "digest_addresses", EVENTS) \
    T(DIGEST_TOPS, digest_top, "digest_tops", EVENTS)

/* Facts about the run: enum property. The last row of a name counts. */
#define PROPERTIES_COLUMNS(X, row) \
    X(row, TEXT, name, NONE)       \
    X(row, TEXT, value, NONE)

/* Numbers about the run: enum statistic. The last row of a name counts. */
#define STATISTICS_COLUMNS(X, row) \
    X(row, TEXT, name, NONE)       \
    X(row, U64, value, NONE)

/* One instant on three clocks. */
#define ANCHORS_COLUMNS(X, row) \
    X(row, U64, time_ns, NONE)  \
    X(row, U64, tsc, NONE)      \
    X(row, U64, wall_ns, NONE)

/* The names that annotations use. */
#define STRINGS_COLUMNS(X, row) X(row, TEXT, text, NONE)

/* What was sampled. `period` is the usual weight of one sample. */
#define EVENTS_COLUMNS(X, row) \
    X(row, TEXT, name, NONE)   \
    X(row, U64, period, NONE)  \
    X(row, U32, flags, NONE)

/* One program in one process: an exec starts a new row with the same pid. `end_ns` is 0 until it
 * ends. */
#define PROCESSES_COLUMNS(X, row)  \
    X(row, REF, id, PROCESSES)     \
    X(row, REF, parent, PROCESSES) \
    X(row, U32, pid, NONE)         \
    X(row, TEXT, name, NONE)       \
    X(row, U64, start_ns, NONE)    \
    X(row, U64, end_ns, NONE)

#define THREADS_COLUMNS(X, row)     \
    X(row, REF, id, THREADS)        \
    X(row, REF, process, PROCESSES) \
    X(row, U32, tid, NONE)          \
    X(row, TEXT, name, NONE)        \
    X(row, U64, start_ns, NONE)     \
    X(row, U64, end_ns, NONE)

/* `name` is what the program called the fiber, or empty. */
#define FIBERS_COLUMNS(X, row)      \
    X(row, REF, id, FIBERS)         \
    X(row, REF, process, PROCESSES) \
    X(row, TEXT, name, NONE)

/* One build of one file, or other code: enum module_kind, enum module_flag. */
#define MODULES_COLUMNS(X, row)    \
    X(row, TEXT, path, NONE)       \
    X(row, BLOB, build_id, NONE)   \
    X(row, U32, kind, NONE)        \
    X(row, U32, flags, NONE)       \
    X(row, U64, size_bytes, NONE)  \
    X(row, U64, modified_ns, NONE) \
    X(row, U64, image_base, NONE)  \
    X(row, TEXT, pdb_path, NONE)

/* `offset` is the address as the module's file states it, before loading. enum address_kind. */
#define ADDRESSES_COLUMNS(X, row) \
    X(row, REF, module, MODULES)  \
    X(row, U64, offset, NONE)     \
    X(row, U32, kind, NONE)

/* A stack is its innermost address and the stack of its caller. */
#define STACKS_COLUMNS(X, row)  \
    X(row, REF, parent, STACKS) \
    X(row, REF, address, ADDRESSES)

/* The sample with this time and stack has `replacement` as its stack: its JIT code was announced
 * only after it was written. The reader applies these. */
#define RESTACKS_COLUMNS(X, row) \
    X(row, U64, time_ns, NONE)   \
    X(row, REF, stack, STACKS)   \
    X(row, REF, replacement, STACKS)

/* When samples were lost, and how many. */
#define LOSSES_COLUMNS(X, row)  \
    X(row, U64, start_ns, NONE) \
    X(row, U64, end_ns, NONE)   \
    X(row, U64, count, NONE)

/* Each time that recording was paused or resumed. It runs before the first row. */
#define PAUSES_COLUMNS(X, row) \
    X(row, U64, time_ns, NONE) \
    X(row, U32, is_paused, NONE)

/* Warnings from the recorder that every summary repeats. */
#define NOTES_COLUMNS(X, row) X(row, TEXT, text, NONE)

/* A counter's own account of the run. Where it took turns with others, it ran for less time than
 * it was enabled, and its samples stand for that much more. `slots` is how many pipeline slots
 * one count of a top-down event stands for, or 0 if that is not known. */
#define EVENT_TOTALS_COLUMNS(X, row) \
    X(row, REF, event, EVENTS)       \
    X(row, U64, count, NONE)         \
    X(row, U64, lost_samples, NONE)  \
    X(row, U64, enabled_ns, NONE)    \
    X(row, U64, running_ns, NONE)    \
    X(row, U32, slots, NONE)

/* The memory access that a precise sample caught. `source` is Linux's perf_mem_data_src. */
#define DATA_ACCESSES_COLUMNS(X, row) \
    X(row, U64, data_vaddr, NONE)     \
    X(row, U64, source, NONE)         \
    X(row, U32, latency_cycles, NONE)

/* Nearly, but not exactly, in order of time. enum sample_flag. */
#define SAMPLES_COLUMNS(X, row)          \
    X(row, TIME, time_ns, NONE)          \
    X(row, WEIGHT, weight, NONE)         \
    X(row, REF, thread, THREADS)         \
    X(row, U32, cpu, NONE)               \
    X(row, REF, event, EVENTS)           \
    X(row, REF, stack, STACKS)           \
    X(row, REF, fiber, FIBERS)           \
    X(row, REF, task_stack, TASK_STACKS) \
    X(row, U32, flags, NONE)             \
    X(row, REF, data_access, DATA_ACCESSES)

/* Annotations. Tasks, frames and markers share one series of 64-bit instance ids, counting from 1.
 * A program can refer to an instance before it begins, or to one that never does. So an instance id
 * is not a REF: it may have no row, a parent's id may exceed its child's, and parents may form a
 * cycle. A name or domain of 0 is one for which the program passed a null handle. */

/* A timeline that the program made up, such as a device's queue. Tasks nest on it as on a thread.
 */
#define TRACKS_COLUMNS(X, row) \
    X(row, REF, name, STRINGS) \
    X(row, REF, group, STRINGS)

/* What all instances of a task have in common: enum task_kind. A task that was begun by the address
 * of a function has `function` and no name: it is called as that address's symbol. */
#define TASK_TYPES_COLUMNS(X, row) \
    X(row, REF, name, STRINGS)     \
    X(row, REF, domain, STRINGS)   \
    X(row, U32, kind, NONE)        \
    X(row, REF, function, ADDRESSES)

/* What was open at a sample, innermost first through `parent`: the tasks and events of its thread
 * or fiber, latest first, and then the regions of its process. Only sampled instances have rows,
 * and one may have several. `task` is the instance id, which is the `owner` of its metadata,
 * whenever that was added. `parent_task`, `group` and `track` are as `parent`, `group` and `track`
 * in TASKS. */
#define TASK_STACKS_COLUMNS(X, row)  \
    X(row, REF, parent, TASK_STACKS) \
    X(row, REF, type, TASK_TYPES)    \
    X(row, U64, task, NONE)          \
    X(row, U64, parent_task, NONE)   \
    X(row, REF, group, STRINGS)      \
    X(row, REF, track, TRACKS)

/* One row an instance, written when it ends: enum task_flag.
 * `nested_ns` is the part of the duration spent in the tasks directly nested in it on its own
 * thread, fiber or track; the rest is its self time. `parent` is the instance that the program
 * named, or else the task around it, or 0. `group` names the nearest task group above it; for a
 * group, that is the one around it. `thread` is where it began. */
#define TASKS_COLUMNS(X, row)           \
    X(row, TIME, start_ns, NONE)        \
    X(row, DURATION, duration_ns, NONE) \
    X(row, U64, nested_ns, NONE)        \
    X(row, U64, id, NONE)               \
    X(row, U64, parent, NONE)           \
    X(row, REF, type, TASK_TYPES)       \
    X(row, REF, group, STRINGS)         \
    X(row, REF, thread, THREADS)        \
    X(row, REF, fiber, FIBERS)          \
    X(row, REF, track, TRACKS)          \
    X(row, U32, flags, NONE)

/* The writer makes the next two from TASKS, and ignores any rows of them that it is given. A result
 * may lack them. This one has a row for each block of TASKS, in order. */
#define TASK_BLOCKS_COLUMNS(X, row) \
    X(row, U64, lowest_id, NONE)    \
    X(row, U64, highest_id, NONE)   \
    X(row, U32, run_count, NONE)

/* `count` tasks of one block that follow each other at one depth of a thread, fiber or track. If a
 * block has runs, each of its tasks is in one. `busy_ns` is the sum of their durations, `type` is
 * that of the longest, and `block` counts from 0. A task of depth 0 is a run of its own. */
#define TASK_RUNS_COLUMNS(X, row)       \
    X(row, TIME, start_ns, NONE)        \
    X(row, DURATION, duration_ns, NONE) \
    X(row, U64, busy_ns, NONE)          \
    X(row, U64, longest_ns, NONE)       \
    X(row, U64, longest_id, NONE)       \
    X(row, REF, type, TASK_TYPES)       \
    X(row, U32, count, NONE)            \
    X(row, REF, thread, THREADS)        \
    X(row, REF, fiber, FIBERS)          \
    X(row, REF, track, TRACKS)          \
    X(row, U32, depth, NONE)            \
    X(row, U32, block, NONE)

/* A frame covers every thread of its process. `number` counts from 1 in each domain of a process.
 * Frames with ids of their own, and submitted ones, may overlap and come in any order of time.
 * `flags` may hold TASK_UNENDED. */
#define FRAMES_COLUMNS(X, row)          \
    X(row, TIME, start_ns, NONE)        \
    X(row, DURATION, duration_ns, NONE) \
    X(row, U64, id, NONE)               \
    X(row, U64, number, NONE)           \
    X(row, REF, domain, STRINGS)        \
    X(row, REF, process, PROCESSES)     \
    X(row, U32, flags, NONE)

/* enum scope. `task` is the innermost task that was open, or 0. */
#define MARKERS_COLUMNS(X, row)  \
    X(row, TIME, time_ns, NONE)  \
    X(row, U64, id, NONE)        \
    X(row, U64, task, NONE)      \
    X(row, REF, name, STRINGS)   \
    X(row, REF, domain, STRINGS) \
    X(row, U32, scope, NONE)     \
    X(row, REF, thread, THREADS) \
    X(row, REF, track, TRACKS)

/* Each process has its own counters. */
#define COUNTERS_COLUMNS(X, row) \
    X(row, REF, name, STRINGS)   \
    X(row, REF, domain, STRINGS) \
    X(row, REF, process, PROCESSES)

/* A counter's whole value after each change, in the order of the changes: enum value_type. */
#define COUNTER_VALUES_COLUMNS(X, row) \
    X(row, TIME, time_ns, NONE)        \
    X(row, U64, number, NONE)          \
    X(row, U32, type, NONE)            \
    X(row, REF, counter, COUNTERS)     \
    X(row, REF, thread, THREADS)

/* A key and its value: enum value_type. `scope` says what `owner` is: see enum scope. Where an
 * owner has a key twice, the later row is its final value. The key of formatted metadata is the
 * format. */
#define METADATA_COLUMNS(X, row) \
    X(row, TIME, time_ns, NONE)  \
    X(row, U64, owner, NONE)     \
    X(row, U32, scope, NONE)     \
    X(row, REF, thread, THREADS) \
    X(row, REF, domain, STRINGS) \
    X(row, REF, key, STRINGS)    \
    X(row, U32, type, NONE)      \
    X(row, U64, number, NONE)    \
    X(row, TEXT, text, NONE)

/* "`head` is_dependent_on `tail`", by instance ids: enum relation_kind. A task or group with
 * TASK_NAMED_PARENT is also a child of its parent, and has no row here for that. A parent relation
 * that arrives before the child ends sets the child's `parent` and `group` too. */
#define RELATIONS_COLUMNS(X, row) \
    X(row, TIME, time_ns, NONE)   \
    X(row, U64, head, NONE)       \
    X(row, U64, tail, NONE)       \
    X(row, U32, kind, NONE)

/* ITT functions that the program called, and that hotspur only counts. */
#define UNSERVED_CALLS_COLUMNS(X, row) \
    X(row, REF, id, UNSERVED_CALLS)    \
    X(row, TEXT, name, NONE)           \
    X(row, U64, count, NONE)

/* What a thread waited for: a file or the like, which has only a `name`, or memory at `vaddr`. That
 * has a `name` if the program gave it one, and a `module` and `offset` if it is a variable. */
#define WAIT_OBJECTS_COLUMNS(X, row) \
    X(row, TEXT, name, NONE)         \
    X(row, REF, process, PROCESSES)  \
    X(row, U64, vaddr, NONE)         \
    X(row, REF, module, MODULES)     \
    X(row, U64, offset, NONE)

/* Time that a thread was off its CPU: `wait_ns` blocked, and then `ready_ns` waiting for a CPU. It
 * ran for the rest of its life. enum wait_reason, enum wait_flag.
 * A long wait has several rows, of which only the first has a `count`. Short ones that are alike
 * share a row with WAIT_MERGED, which may overlap others. A thread that lost its CPU without
 * blocking has no `wait_ns` and no `count`, and the stack of its last sample.
 * `holder` held the mutex meanwhile, at `holder_stack`, or is the thread that was joined. Either
 * may be 0. Each thread's rows are nearly in order of time. */
#define WAITS_COLUMNS(X, row)            \
    X(row, TIME, start_ns, NONE)         \
    X(row, DURATION, duration_ns, NONE)  \
    X(row, WEIGHT, wait_ns, NONE)        \
    X(row, U64, ready_ns, NONE)          \
    X(row, U32, count, NONE)             \
    X(row, REF, thread, THREADS)         \
    X(row, REF, stack, STACKS)           \
    X(row, U32, reason, NONE)            \
    X(row, REF, object, WAIT_OBJECTS)    \
    X(row, REF, holder, THREADS)         \
    X(row, REF, holder_stack, STACKS)    \
    X(row, REF, fiber, FIBERS)           \
    X(row, REF, task_stack, TASK_STACKS) \
    X(row, U32, flags, NONE)

/* What memory an access went to: enum data_region. A variable has a `module` and an `offset`. */
#define DATA_PLACES_COLUMNS(X, row) \
    X(row, U32, region, NONE)       \
    X(row, REF, module, MODULES)    \
    X(row, U64, offset, NONE)

/* The instructions that were followed from the sample with this time and thread: enum burst_state.
 * `known_count` of its accesses had a known address. Those of push, pop, call and return are not
 * counted. */
#define BURSTS_COLUMNS(X, row)      \
    X(row, TIME, time_ns, NONE)     \
    X(row, REF, thread, THREADS)    \
    X(row, U32, step_count, NONE)   \
    X(row, U32, access_count, NONE) \
    X(row, U32, known_count, NONE)  \
    X(row, U32, flags, NONE)

/* One instruction's accesses in one burst. `flags` is of the first: enum access_flag. The distance
 * from one to the next was known `move_count` times, and `stride_count` times it was
 * `stride_bytes`, which is signed. */
#define BURST_ACCESSES_COLUMNS(X, row) \
    X(row, TIME, time_ns, NONE)        \
    X(row, REF, thread, THREADS)       \
    X(row, REF, address, ADDRESSES)    \
    X(row, U32, size_bytes, NONE)      \
    X(row, U32, flags, NONE)           \
    X(row, U32, count, NONE)           \
    X(row, U32, known_count, NONE)     \
    X(row, U32, move_count, NONE)      \
    X(row, U64, stride_bytes, NONE)    \
    X(row, U32, stride_count, NONE)

/* How often a pattern held at one instruction in one burst: enum hazard_kind. `other` is the store
 * that came `step_count` instructions earlier, or the other thread's access; a split has none, and
 * `page_count` of them crossed a page too. From `flags` on, the columns describe the first time.
 * `code` starts with the instruction, for where its function is not embedded. */
#define BURST_HITS_COLUMNS(X, row)       \
    X(row, TIME, time_ns, NONE)          \
    X(row, REF, thread, THREADS)         \
    X(row, U32, kind, NONE)              \
    X(row, REF, address, ADDRESSES)      \
    X(row, REF, other, ADDRESSES)        \
    X(row, U32, count, NONE)             \
    X(row, U32, page_count, NONE)        \
    X(row, U32, flags, NONE)             \
    X(row, U64, vaddr, NONE)             \
    X(row, REF, data, DATA_PLACES)       \
    X(row, U32, other_flags, NONE)       \
    X(row, U32, other_size_bytes, NONE)  \
    X(row, U64, other_vaddr, NONE)       \
    X(row, REF, other_data, DATA_PLACES) \
    X(row, U32, step_count, NONE)        \
    X(row, BLOB, code, NONE)             \
    X(row, BLOB, other_code, NONE)

/* Source files, as the debug info names them. */
#define FILES_COLUMNS(X, row) X(row, TEXT, path, NONE)

/* `name` is demangled and has no parameter list; `parameters` is that list with what follows it,
 * or empty. `start` is an offset in the module, and 0 for a function that was only seen inlined.
 * `aliases` holds the other names of folded code, one a line. enum function_flag. */
#define FUNCTIONS_COLUMNS(X, row)  \
    X(row, TEXT, name, NONE)       \
    X(row, TEXT, parameters, NONE) \
    X(row, REF, module, MODULES)   \
    X(row, U64, start, NONE)       \
    X(row, REF, file, FILES)       \
    X(row, U32, line, NONE)        \
    X(row, U32, flags, NONE)       \
    X(row, TEXT, aliases, NONE)

/* A line in a function. Where the function was inlined, `caller` is the line that called it. */
#define LOCATIONS_COLUMNS(X, row)    \
    X(row, REF, function, FUNCTIONS) \
    X(row, REF, file, FILES)         \
    X(row, U32, line, NONE)          \
    X(row, REF, caller, LOCATIONS)

/* An instruction that may have run just before a sampled one. The shares along `next` add up to
 * SKID_WHOLE_SHARE. */
#define SKIDS_COLUMNS(X, row)        \
    X(row, U64, offset, NONE)        \
    X(row, REF, location, LOCATIONS) \
    X(row, U32, share, NONE)         \
    X(row, REF, next, SKIDS)

/* Bytes of the function whose entry is at `start`: enum code_kind. Its rows are together. */
#define CODES_COLUMNS(X, row)    \
    X(row, REF, module, MODULES) \
    X(row, U64, start, NONE)     \
    X(row, U64, offset, NONE)    \
    X(row, U32, kind, NONE)      \
    X(row, BLOB, bytes, NONE)

/* The location of the instructions from `position` in the code's bytes to the next row's. Of two
 * rows for one position, the later counts. */
#define CODE_LINES_COLUMNS(X, row) \
    X(row, REF, code, CODES)       \
    X(row, U32, position, NONE)    \
    X(row, REF, location, LOCATIONS)

/* What a call or jump in embedded code leads to. Of two names for one place, the later counts, and
 * one row with `never_returns` is enough. */
#define CODE_NAMES_COLUMNS(X, row) \
    X(row, REF, module, MODULES)   \
    X(row, U64, offset, NONE)      \
    X(row, TEXT, name, NONE)       \
    X(row, U32, never_returns, NONE)

/* The embedded code that a JIT address lies in. Its offset does not tell, as offsets are reused. */
#define JIT_ADDRESSES_COLUMNS(X, row) \
    X(row, REF, address, ADDRESSES)   \
    X(row, REF, code, CODES)

/* A source file's bytes, or why they are missing: enum source_state. */
#define SOURCES_COLUMNS(X, row) \
    X(row, REF, file, FILES)    \
    X(row, U32, state, NONE)    \
    X(row, BLOB, text, NONE)

/* What an address means. `skid` is 0 where corrected attribution leaves samples in place. */
#define SYMBOLS_COLUMNS(X, row)      \
    X(row, REF, address, ADDRESSES)  \
    X(row, REF, location, LOCATIONS) \
    X(row, REF, skid, SKIDS)

/* What the code at an address shows about waiting: enum wait_site_flag. */
#define WAIT_SITES_COLUMNS(X, row)  \
    X(row, REF, address, ADDRESSES) \
    X(row, U32, flags, NONE)

/* The variable that an object is, or NAME+0xOFFSET for a part of one. */
#define OBJECT_SYMBOLS_COLUMNS(X, row) \
    X(row, REF, object, WAIT_OBJECTS)  \
    X(row, TEXT, name, NONE)

/* The variable at a place, or NAME+0xOFFSET for a part of one. */
#define DATA_NAMES_COLUMNS(X, row)  \
    X(row, REF, place, DATA_PLACES) \
    X(row, TEXT, name, NONE)

/* How well a module was resolved: enum module_state_flag. `problem` is a whole sentence with its
 * remedy, or empty. */
#define MODULE_STATES_COLUMNS(X, row) \
    X(row, REF, module, MODULES)      \
    X(row, U32, flags, NONE)          \
    X(row, TEXT, problem, NONE)

/* Only a merged file has these two, and each of its commits is one recording with ids of its own.
 * `problem` says why that was incomplete, or is empty. */
#define PARTS_COLUMNS(X, row) \
    X(row, TEXT, name, NONE)  \
    X(row, TEXT, problem, NONE)

/* In a part's LIST and KEYED tables, each text or blob is an id here, in decimal; or is empty. */
#define POOL_COLUMNS(X, row) X(row, BLOB, value, NONE)

/* `count` samples that agree in all that a query of the whole run can tell: see sample_sums.h.
 * `skid` is set where one was drawn among several, and `system_call` for [kernel] time. A result
 * may lack these. */
#define SAMPLE_SUMS_COLUMNS(X, row) \
    X(row, U64, basis, NONE)        \
    X(row, U64, weight, NONE)       \
    X(row, U32, count, NONE)        \
    X(row, REF, stack, STACKS)      \
    X(row, REF, event, EVENTS)      \
    X(row, U32, flags, NONE)        \
    X(row, REF, skid, SKIDS)        \
    X(row, REF, system_call, STACKS)

/* The last three hold what the summary of the whole run takes from the samples and stacks: see
 * query/summary/digest.h. They have a commit of their own, and this one has one row. */
#define DIGEST_COLUMNS(X, row)        \
    X(row, U64, basis, NONE)          \
    X(row, U64, cpu_ns, NONE)         \
    X(row, U64, sampled_ns, NONE)     \
    X(row, U64, spin_ns, NONE)        \
    X(row, U64, overhead_ns, NONE)    \
    X(row, U64, kernel_ns, NONE)      \
    X(row, U64, unsampled_ns, NONE)   \
    X(row, U64, mpi_ns, NONE)         \
    X(row, U64, jit_ns, NONE)         \
    X(row, U64, python_ns, NONE)      \
    X(row, U64, count, NONE)          \
    X(row, U64, stitched_count, NONE) \
    X(row, U64, broken_count, NONE)   \
    X(row, U64, cut_count, NONE)      \
    X(row, U64, narrow_count, NONE)   \
    X(row, TEXT, broken_modules, NONE)

#define DIGEST_ADDRESSES_COLUMNS(X, row) \
    X(row, REF, address, ADDRESSES)      \
    X(row, U64, cpu_ns, NONE)            \
    X(row, U64, count, NONE)

/* The first rows of the summary's lists of hotspots. `owner` is a function's module or a task's
 * domain. */
#define DIGEST_TOPS_COLUMNS(X, row) \
    X(row, U32, list, NONE)         \
    X(row, TEXT, name, NONE)        \
    X(row, TEXT, owner, NONE)       \
    X(row, U32, has_owner, NONE)    \
    X(row, U32, forms, NONE)        \
    X(row, U64, self_ns, NONE)      \
    X(row, U64, total_ns, NONE)     \
    X(row, U64, count, NONE)        \
    X(row, U64, spin_ns, NONE)      \
    X(row, U64, overhead_ns, NONE)
