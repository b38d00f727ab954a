/* render.h: writes a report. No format computes a metric, so none can disagree with another. */
#pragma once

#include "base/os_terminal.h"
#include "base/text.h"
#include "query/report.h"

/* For people. Fits the terminal's width, and holds the warnings. */
void render_text(const struct report *report, const struct os_terminal *terminal, FILE *out);
/* The warnings alone, as text. */
void render_warnings(const struct report *report, const struct os_terminal *terminal, FILE *out);

/* RFC 4180, without the warnings. */
void render_csv(const struct report *report, FILE *out);
void render_json(const struct report *report, FILE *out);
/* For a row_sink, with the FILE as its context. The two above then write the rest. */
void render_csv_rows(void *out, const struct report *report);
void render_json_rows(void *out, const struct report *report);
/* One field that runs no formula. It is quoted if it holds any of the separators. */
void render_csv_field(struct text *out, const char *text, const char *separators,
                      struct text *scratch);
