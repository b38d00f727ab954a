/* target.h: what is recorded: a command that we launch, or running processes. Threads: one; and
 * create it before any other thread starts, because it takes over the process's signals. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"
#include "base/text.h"
#include "base/units.h"

/* What a shell exits with for a command that it cannot run. */
enum {
    TARGET_NOT_EXECUTABLE = 126,
    TARGET_NOT_FOUND = 127,
};
/* How long a command that is asked to end has, before it is killed. */
#define TARGET_GRACE_NS (3 * NS_PER_S)

struct target;

struct target_exit {
    int status; /* As a shell gives it. */
    /* Of the target, and of the children that it waited for. */
    uint64_t user_ns, system_ns;
};

/* The file that a command names, by PATH unless it has a slash. False if there is none. */
bool target_find_program(const char *command, struct text *path_out);

/* Makes the process, and holds it before the command. It inherits our streams, and our environment
 * with the "NAME=VALUE" `settings`, which end with NULL or are NULL. */
struct error *target_create(char *const *argv, char *const *settings, struct target **out);
/* Stands for running processes, or for none. Fails with the reason if one cannot be recorded. */
/* Those past the first `needed_count` are left out if they have gone or are closed to us. */
struct error *target_attach(const uint32_t *pids, size_t count, size_t needed_count,
                            struct target **out);
/* A target that was never started ends; any other runs on. */
void target_destroy(struct target *target);
DEFINE_CLEANUP(target, target_destroy)

/* The command's process, or 0 if the target is attached. */
uint32_t target_pid(const struct target *target);
/* The attached processes, without some that have exited. */
const uint32_t *target_attached_pids(const struct target *target, size_t *count_out);

/* Runs the command. If that fails, *status_out is what a shell would exit with. */
struct error *target_start(struct target *target, int *status_out);

/* Passes on requests to end, such as Ctrl-C, and tells whether the target has exited. A target that
 * ignores Ctrl-C is terminated; so is one that gets a second soon after, and a third kills it.
 * Attached processes get no signal: such a request ends the wait for them, with status 0.
 * Without `has_news` it makes no system call, as a rule. */
bool target_poll(struct target *target, bool has_news, struct target_exit *out);
/* Ends the command and the given descendants, and waits for it. Death by our signal is status 0. */
void target_end(struct target *target, const uint32_t *pids, size_t count, struct target_exit *out);
/* Polls until it has exited, which gives true, or until that time, which may be UINT64_MAX. */
bool target_wait(struct target *target, uint64_t deadline_ns, struct target_exit *out);
