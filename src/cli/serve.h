/* serve.h: serves results to a browser until the user stops it. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "query/diff/runs.h"

struct serve_options {
    uint16_t port; /* 0 for any that is free. */
    bool opens_browser;
    FILE *url_stream;
    const struct code_rules *rules; /* Or NULL. The server uses them until the process ends. */
};

/* `paths` are as for open_results(). The process must end once this has returned. */
struct error *serve_results(char *const *paths, size_t path_count, struct serve_options options);
/* The same for the first run after, with a page that compares. Takes over the runs. */
struct error *serve_comparison(struct runs *runs, struct serve_options options);
