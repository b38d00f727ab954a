/* values.h: the names and numbers that a result's columns hold. All reach the disk: add to them,
 * but never change one. */
#pragma once

#define STORE_PROPERTIES(X)                                         \
    X(VERSION, "version")     /* Of the hotspur that recorded. */   \
    X(COMMAND, "command")     /* Quoted as for a shell. */          \
    X(DIRECTORY, "directory") /* Where it ran. */                   \
    X(HOST, "host")                                                 \
    X(SYSTEM, "system") /* The operating system and its release. */ \
    X(CPU_MODEL, "cpu_model")                                       \
    X(COLLECTOR, "collector")

#define STORE_STATISTICS(X)                                                              \
    X(START_NS, "start_ns")         /* When the target started. */                       \
    X(END_NS, "end_ns")             /* How far the recording has come. */                \
    X(FINISHED, "finished")         /* 1 once the recorder has written all samples. */   \
    X(EXIT_STATUS, "exit_status")   /* As a shell gives it. */                           \
    X(FREQUENCY_HZ, "frequency_hz") /* As asked for. */                                  \
    X(CPU_COUNT, "cpu_count")                                                            \
    X(KERNEL_SAMPLED, "kernel_sampled") /* 1 if samples were taken in the kernel too. */ \
    X(USER_NS, "user_ns")               /* The system's own account of the target. */    \
    X(SYSTEM_NS, "system_ns")                                                            \
    X(RECORDER_CPU_NS, "recorder_cpu_ns") /* What the recorder used while sampling. */   \
    X(LOST_SAMPLES, "lost_samples")                                                      \
    X(LOST_RECORDS, "lost_records") /* Of threads, mappings and switches. */             \
    X(THROTTLES, "throttles")       /* Times that the kernel held sampling back. */      \
    X(LOST_ANNOTATIONS, "lost_annotations")

#define AS_PROPERTY(id, name) PROPERTY_##id,
#define AS_STATISTIC(id, name) STATISTIC_##id,
enum property {
    STORE_PROPERTIES(AS_PROPERTY) PROPERTY_COUNT
};
enum statistic {
    STORE_STATISTICS(AS_STATISTIC) STATISTIC_COUNT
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
};

enum module_state_flag {
    MODULE_STATE_SYMBOLS = 1 << 0, /* A full symbol table was found, not only exported names. */
    MODULE_STATE_LINES = 1 << 1,
};

enum address_kind {
    ADDRESS_EXACT = 0,  /* Sampled or interrupted: the instruction at `offset`. */
    ADDRESS_RETURN = 1, /* The call that ends at `offset`: look it up at `offset` - 1. */
    /* These have no module and no symbol. */
    ADDRESS_BROKEN_STACK = 2, /* The root of a stack that could not be followed to its entry. */
    ADDRESS_KERNEL_TIME = 3,  /* Time in the kernel, where samples were not allowed. */
    ADDRESS_UNSAMPLED = 4,    /* Other CPU time that no sample stands for. */
};

enum sample_flag {
    SAMPLE_STITCHED = 1 << 0,  /* The outer frames were not in the sample's own stack copy. */
    SAMPLE_TIME_ONLY = 1 << 1, /* Adds time from the system's accounts; no sample was taken. */
};

enum function_flag {
    FUNCTION_UNNAMED = 1 << 0, /* There is no symbol, so the name is MODULE+0xSTART. */
    FUNCTION_FOLDED = 1 << 1,
};

enum {
    SKID_WHOLE_SHARE = 1000
};
