/* target.h: the command that is launched and recorded. Threads: one; and create it before any other
 * thread starts, because it takes over the process's signals. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"
#include "base/text.h"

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
/* A target that was never started ends; any other runs on. */
void target_destroy(struct target *target);
DEFINE_CLEANUP(target, target_destroy)

uint32_t target_pid(const struct target *target);

/* Runs the command. If that fails, *status_out is what a shell would exit with. */
struct error *target_start(struct target *target, int *status_out);

/* Passes on requests to end, such as Ctrl-C, and tells whether the target has exited. A target that
 * ignores Ctrl-C is terminated; so is one that gets a second soon after, and a third kills it.
 * Without `has_news` it makes no system call, as a rule. */
bool target_poll(struct target *target, bool has_news, struct target_exit *out);
/* Polls until it has exited. */
void target_wait(struct target *target, struct target_exit *out);
