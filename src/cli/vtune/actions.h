/* actions.h: what each of VTune's actions does here. */
#pragma once

#include "cli/vtune/request.h"

struct error *vtune_collect(const struct vtune_request *request, int *status_out);
struct error *vtune_report(const struct vtune_request *request);
struct error *vtune_command(const struct vtune_request *request);
struct error *vtune_finalize(const struct vtune_request *request);
struct error *vtune_import(const struct vtune_request *request);

/* Resolves the result again, if the request names folders to search. */
struct error *vtune_search(const struct vtune_request *request, const char *result);
/* Finds mistakes in the options of the summary before anything is recorded. */
struct error *vtune_check_summary(const struct vtune_request *request);
/* What follows a collection or an import: the search, and the summary unless it is declined. */
struct error *vtune_summarise(const struct vtune_request *request, const char *result);
