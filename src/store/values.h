/* values.h: the names and numbers that a result's columns hold. All reach the disk: add to them,
 * but never change one. */
#pragma once

#define STORE_PROPERTIES(X)                                                                  \
    X(VERSION, "version")     /* Of the hotspur that recorded. */                            \
    X(COMMAND, "command")     /* Quoted as for a shell. */                                   \
    X(DIRECTORY, "directory") /* Where it ran. */                                            \
    X(HOST, "host")                                                                          \
    X(SYSTEM, "system")             /* The operating system and its release. */              \
    X(ATTACHED, "attached")         /* "system", or the ids of processes that ran before. */ \
    X(JOB, "job")                   /* The same in all parts of one launch. */               \
    X(CHOSEN_RANKS, "chosen_ranks") /* As given to --ranks. */                               \
    X(CPU_MODEL, "cpu_model")                                                                \
    X(INCOMPLETE, "incomplete") /* Why an imported file lacked data. */                      \
    X(COLLECTOR, "collector")                                                                \
    X(SNAPSHOT, "snapshot") /* When it was written, as in "on request". */

#define STORE_STATISTICS(X)                                                                        \
    X(START_NS, "start_ns")         /* When the target started. */                                 \
    X(END_NS, "end_ns")             /* How far the recording has come. */                          \
    X(FINISHED, "finished")         /* 1 once the recorder has written all samples. */             \
    X(EXIT_STATUS, "exit_status")   /* As a shell gives it. */                                     \
    X(FREQUENCY_HZ, "frequency_hz") /* As asked for. */                                            \
    X(RANK, "rank")                                                                                \
    X(RANK_COUNT, "rank_count")         /* 0 if the launcher did not say. */                       \
    X(CLOCK_ERROR_NS, "clock_error_ns") /* A bound for the wall clock; 0 if it has none. */        \
    X(CPU_COUNT, "cpu_count")                                                                      \
    X(KERNEL_SAMPLED, "kernel_sampled") /* 1 if samples were taken in the kernel too. */           \
    X(USER_NS, "user_ns")               /* The system's own account of the target. */              \
    X(SYSTEM_NS, "system_ns")                                                                      \
    X(RECORDER_CPU_NS, "recorder_cpu_ns")         /* What the recorder used while sampling. */     \
    X(NO_SOURCES, "no_sources")                   /* 1 if the user kept source files out. */       \
    X(STACK_SOURCE, "stack_source")               /* enum stack_source */                          \
    X(UNSUPPORTED_RECORDS, "unsupported_records") /* Skipped in an imported file. */               \
    X(LOST_SAMPLES, "lost_samples")                                                                \
    X(LOST_RECORDS, "lost_records")   /* Of threads, mappings and switches. */                     \
    X(THROTTLES, "throttles")         /* Times that the kernel held sampling back. */              \
    X(MEMORY_ACCESS, "memory_access") /* 1 if bursts were followed. */                             \
    X(STRAY_ENDS,                                                                                  \
      "stray_ends") /* Ends of tasks, events, regions and frames that were not open. */            \
    X(UNENDED_TASKS, "unended_tasks") /* Rows with TASK_UNENDED. */                                \
    X(NULL_HANDLES, "null_handles")   /* Calls with a null name, key, counter or value. */         \
    X(CUT_TEXTS, "cut_texts")         /* Names and values that were too long to keep whole. */     \
    X(PAUSED_NS, "paused_ns")         /* How long recording was paused. */                         \
    X(THREADING, "threading")         /* enum threading */                                         \
    X(USABLE_CPU_COUNT, "usable_cpu_count") /* Those that the target was allowed to run on. */     \
    X(LOST_ANNOTATIONS, "lost_annotations") /* Dropped by a full ring, or malformed. */            \
    X(EARLIER_NS, "earlier_ns")             /* The time before START_NS, which --last left out. */ \
    X(DISPLACED_NS, "displaced_ns") /* User time that ptrace found at a call or a fault. */        \
    X(CUT_TASKS, "cut_tasks")       /* Rows with TASK_BEGUN_EARLIER. */

#define AS_PROPERTY(id, name) PROPERTY_##id,
#define AS_STATISTIC(id, name) STATISTIC_##id,
enum property {
    STORE_PROPERTIES(AS_PROPERTY) PROPERTY_COUNT
};
enum statistic {
    STORE_STATISTICS(AS_STATISTIC) STATISTIC_COUNT
};

/* Where most stacks come from. */
enum stack_source {
    STACK_SOURCE_RECORDER = 0,
    STACK_SOURCE_PERF_COPIES = 1,
    STACK_SOURCE_PERF_CHAINS = 2,
    STACK_SOURCE_NONE = 3, /* An imported file has no callers. */
};

enum event_flag {
    EVENT_WEIGHS_NS = 1 << 0, /* Its samples' weights are CPU time. */
    EVENT_PRECISE = 1 << 1,
};

enum module_kind {
    MODULE_FILE = 0,
    MODULE_VDSO = 1,
    MODULE_KERNEL = 2,    /* Offsets are kernel addresses. */
    MODULE_ANONYMOUS = 3, /* Code in no file, of one process. Offsets are its addresses. */
};

enum module_flag {
    MODULE_UNREAD = 1 << 0, /* The file could not be read, so offsets are positions in the file. */
    MODULE_32_BIT = 1 << 1,
    MODULE_FOREIGN = 1 << 8,  /* Its code is not for x86. */
    MODULE_UNPROVEN = 1 << 9, /* It has no build id, and a file at its path may be another. */
};

enum module_state_flag {
    MODULE_STATE_SYMBOLS = 1 << 0, /* A full symbol table was found, not only exported names. */
    MODULE_STATE_LINES = 1 << 1,
    MODULE_STATE_LINES_PUT_OFF = 1 << 2, /* It has lines, which `record` left for `resolve`. */
};

enum address_kind {
    ADDRESS_EXACT = 0,  /* Sampled or interrupted: the instruction at `offset`. */
    ADDRESS_RETURN = 1, /* The call that ends at `offset`: look it up at `offset` - 1. */
    /* These have no module and no symbol. */
    ADDRESS_BROKEN_STACK = 2, /* The root of a stack that could not be followed to its entry. */
    ADDRESS_KERNEL_TIME = 3,  /* Time in the kernel, where samples were not allowed. */
    ADDRESS_UNSAMPLED = 4,    /* Other CPU time that no sample stands for. */
    ADDRESS_CUT_STACK = 5,    /* The root of a broken stack that was too deep to be had whole. */
    ADDRESS_SYSTEM_CODE = 6,  /* Never stored: a stack of which the stack mode hides all. */
    ADDRESS_UNSEEN_WAIT = 7,  /* A wait whose stack is not known. */
};

enum wait_site_flag {
    WAIT_SITE_TIGHT_LOOP = 1 << 0,  /* In a loop that does nothing but test and `pause`. */
    WAIT_SITE_WIDE_LOOP = 1 << 1,   /* In a loop that pauses, and may do more. */
    WAIT_SITE_SYSTEM_CALL = 1 << 2, /* Where a system call returns. */
};

/* An imported sample may not say where it was taken. */
#define SAMPLE_CPU_UNKNOWN 0xffffffffU

enum sample_flag {
    SAMPLE_STITCHED = 1 << 0,   /* The outer frames were not in the sample's own stack copy. */
    SAMPLE_TIME_ONLY = 1 << 1,  /* Adds time from the system's accounts; no sample was taken. */
    SAMPLE_COUNT_ONLY = 1 << 2, /* Likewise adds what a counter saw beyond its samples. */
};

/* How the threads' states were recorded. */
enum threading {
    THREADING_NONE = 0,
    THREADING_EXACT = 1,   /* From every context switch. */
    THREADING_SAMPLED = 2, /* By looks at intervals. */
};

/* X(ID, number, name) */
#define WAIT_REASONS(X)                                                   \
    X(UNKNOWN, 0, "unknown") /* Neither it nor one like it was seen. */   \
    X(MUTEX, 1, "mutex")                                                  \
    X(CONDITION, 2, "condition")                                          \
    X(SLEEP, 3, "sleep")                                                  \
    X(IO, 4, "I/O")                                                       \
    X(POLL, 5, "poll")                                                    \
    X(JOIN, 6, "join") /* For a thread or a child process. */             \
    X(PAGE_FAULT, 7, "page fault")                                        \
    X(RWLOCK, 8, "rwlock")                                                \
    X(SEMAPHORE, 9, "semaphore")                                          \
    X(BARRIER, 10, "barrier")                                             \
    X(FUTEX, 11, "futex") /* On a word of memory, from code not known. */ \
    X(FILE_LOCK, 12, "file lock")                                         \
    X(SIGNAL, 13, "signal")                                               \
    X(STOPPED, 14, "stopped") /* By a signal or a debugger. */            \
    X(OTHER, 15, "other")

#define AS_WAIT_REASON(id, number, name) REASON_##id = (number),
enum wait_reason {
    WAIT_REASONS(AS_WAIT_REASON) REASON_COUNT
};

enum wait_flag {
    WAIT_MERGED = 1 << 0,    /* Its times lie somewhere within its duration. */
    WAIT_ESTIMATED = 1 << 1, /* Its cause is that of a wait like it, as it was not seen itself. */
    WAIT_HOLDER_BLOCKED = 1 << 2,   /* `holder_stack` is where the holder itself waited. */
    WAIT_HOLDER_READY = 1 << 3,     /* The holder had lost its CPU. */
    WAIT_HOLDER_ESTIMATED = 1 << 4, /* `holder_stack` is from another hold of the mutex. */
    WAIT_HOLDER_GUESSED = 1 << 5,   /* The mutex names no holder, and one thread seemed likely. */
};

enum task_kind {
    TASK_KIND_TASK = 0, /* Nests on its thread, fiber or track. */
    TASK_KIND_OVERLAPPED =
        1,                /* Pairs by id. Has the samples of the thread or fiber that began it. */
    TASK_KIND_EVENT = 2,  /* Pairs by name on its thread, and has no domain. */
    TASK_KIND_GROUP = 3,  /* Has no duration and no samples: it is a parent for tasks. */
    TASK_KIND_REGION = 4, /* Pairs by id, and has the samples of every thread of its process. */
};

enum task_flag {
    /* No end was seen. It lasts until its thread, process or recording ended, or events were lost.
     */
    TASK_UNENDED = 1 << 0,
    TASK_NAMED_PARENT = 1 << 1,  /* The program gave `parent` by id, as the task began. */
    TASK_BEGUN_EARLIER = 1 << 2, /* It began in the time that --last left out, and is cut. */
};

/* Eight further bits of a task's flags count the tasks that were open on its thread, fiber or track
 * once it had begun. They are 0 where that is not known, and for the kinds that do not nest. */
enum {
    TASK_DEPTH_SHIFT = 4,
    TASK_DEPTH_LIMIT = 255, /* Stands for any more, too. */
};

/* What a marker covers, or what metadata belongs to. The first six are numbered as in ITT. */
enum scope {
    SCOPE_UNKNOWN = 0,
    SCOPE_GLOBAL = 1,      /* `owner` is 0. */
    SCOPE_PROCESS = 2,     /* ITT's track group. `owner` is a PROCESSES id. */
    SCOPE_THREAD = 3,      /* ITT's track. `owner` is a THREADS id. */
    SCOPE_TASK = 4,        /* `owner` is an instance id: of a task, or of a frame or marker. */
    SCOPE_MARKER = 5,      /* For markers only. */
    SCOPE_TRACK = 6,       /* `owner` is a TRACKS id. */
    SCOPE_COUNTER = 7,     /* `owner` is a COUNTERS id. */
    SCOPE_SYNC_OBJECT = 8, /* `owner` is the object's address. The keys are "name" and "type". */
};

/* How to read a `number` column. */
enum value_type {
    VALUE_UNSIGNED = 0,
    VALUE_SIGNED = 1,
    VALUE_DOUBLE = 2, /* Its bits. */
    VALUE_FLOAT = 3,  /* The bits of a double that has only a float's precision. */
    VALUE_TEXT = 4,   /* The value is in `text`, as is an array: its numbers, joined by commas. */
};

/* Numbered as in ITT. */
enum relation_kind {
    RELATION_IS_UNKNOWN = 0,
    RELATION_IS_DEPENDENT_ON = 1,
    RELATION_IS_SIBLING_OF = 2,
    RELATION_IS_PARENT_OF = 3,
    RELATION_IS_CONTINUATION_OF = 4,
    RELATION_IS_CHILD_OF = 5,
    RELATION_IS_CONTINUED_BY = 6,
    RELATION_IS_PREDECESSOR_TO = 7,
};

/* X(ID, number, name) */
#define HAZARD_KINDS(X)                  \
    X(STORE_FORWARD, 0, "store-forward") \
    X(4K_ALIAS, 1, "4k-alias")           \
    X(LINE_SPLIT, 2, "line-split")       \
    X(FALSE_SHARING, 3, "false-sharing") \
    X(TRUE_SHARING, 4, "true-sharing")

#define AS_HAZARD_KIND(id, number, name) HAZARD_##id = (number),
enum hazard_kind {
    HAZARD_KINDS(AS_HAZARD_KIND) HAZARD_KIND_COUNT
};

enum burst_state {
    BURST_STATE_CUT = 1 << 0,     /* It ended early, as at a system call or an unknown jump. */
    BURST_STATE_GUESSED = 1 << 1, /* It passed a branch whose condition was not known. */
    BURST_STATE_STALE = 1 << 2,   /* Its sample was too old for any memory but the stack's copy. */
};

enum access_flag {
    ACCESS_READS = 1 << 0,
    ACCESS_WRITES = 1 << 1,
    ACCESS_FRAME_SLOT = 1 << 2, /* At a fixed place in the stack frame. */
    ACCESS_GUESSED = 1 << 3,    /* After a branch whose condition was not known. */
    ACCESS_LATE = 1 << 4,       /* Its address rests on memory that was read after the sample. */
    ACCESS_UNPLACED = 1 << 5,   /* Of its address, only the distance from the other is known. */
    ACCESS_SAME_CPU = 1 << 6,   /* The other thread ran on the same CPU. */
};

enum data_region {
    DATA_UNKNOWN = 0,
    DATA_GLOBAL = 1,
    DATA_STACK = 2,
    DATA_HEAP = 3, /* All other memory, mapped files too. */
    DATA_THREAD_LOCAL = 4,
};

enum function_flag {
    FUNCTION_UNNAMED = 1 << 0, /* There is no symbol, so the name is MODULE+0xSTART. */
    FUNCTION_FOLDED = 1 << 1,  /* It shares its code with the functions in `aliases`. */
    /* The rest is known only from debug info. */
    FUNCTION_UNOPTIMISED = 1 << 2,
    FUNCTION_BY_GCC = 1 << 3,
    FUNCTION_BY_CLANG = 1 << 4,
    FUNCTION_BY_RUSTC = 1 << 5,
    FUNCTION_BY_MSVC = 1 << 6,
    FUNCTION_OMITS_INLINES = 1 << 7, /* MSVC optimised it without /Zo. */
    /* JIT code that shared its address with other code, at times that are not known. `aliases`
     * names that code, unless `name` is "ONE or OTHER". */
    FUNCTION_CLASHED = 1 << 12,
};

enum code_kind {
    CODE_INSTRUCTIONS = 0, /* The part with the entry, and then any cold part. */
    CODE_JUMP_TABLE = 1,
};

/* A higher one is better. The last three have text. */
enum source_state {
    SOURCE_NOT_CHOSEN = 0,
    SOURCE_WITHHELD = 1, /* By --no-sources. */
    SOURCE_NOT_FOUND = 2,
    SOURCE_NOT_TEXT = 3,
    SOURCE_TOO_LARGE = 4,
    SOURCE_CHANGED = 5, /* Its checksum is not the one that the compiler took. */
    SOURCE_NEWER = 6,   /* There is no checksum, and it was modified after its module. */
    SOURCE_CURRENT = 7,
};

enum {
    SKID_WHOLE_SHARE = 1000
};
