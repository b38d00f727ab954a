/* text_table.h: a report's rows as aligned text, with bars. */
#pragma once

#include "base/os_terminal.h"
#include "query/report.h"

void text_table_write(const struct report *report, const struct os_terminal *terminal,
                      size_t indent, FILE *out);
