/* query_arguments.h: the options of every command that asks a question of a result. */
#pragma once

#include "cli/command.h"
#include "cli/write_report.h"

/* Applies each argument that is named like one of query_options. */
struct error *query_arguments_apply(const struct arguments *arguments, struct query *query);
/* That of --format, or else text. */
struct error *query_arguments_format(const struct arguments *arguments, enum format *out);
