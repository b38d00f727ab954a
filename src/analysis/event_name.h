/* event_name.h: what an event's name says, however perf or a user spelt it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* "cpu_core/cycles:ppp/u" is `cycles` on `cpu_core`, in user code. */
struct event_name {
    const char *unit, *base; /* Point into the name. */
    size_t unit_length;      /* 0 unless it names one kind of core. */
    size_t base_length;
    bool is_of_user_only, is_of_kernel_only;
};

struct event_name event_name_parse(const char *name);
/* `bases` is one or more, between bars. Case, and a colon in place of a dot, make no difference. */
bool event_name_is(const struct event_name *name, const char *bases);
/* Whether both count on the same cores and in the same code, so that a formula may combine them. */
bool event_names_agree(const struct event_name *a, const struct event_name *b);

#define EVENT_CYCLES                                                                            \
    "cycles|cpu-cycles|cpu_clk_unhalted.thread|cpu_clk_unhalted.thread_p|unhalted_core_cycles|" \
    "ls_not_halted_cyc"
