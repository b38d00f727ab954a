/* question.h: all that can be asked of a profile, in the form of a URL:
 *
 *   /api/NAME?PARAMETERS           a request to the viewer's server
 *   text|csv|json|diff?view=V&...  a report, or a comparison of the profile with itself
 *   export?format=F&...
 *   sql?table=T&...
 *
 * The value @N stands for the name of the profile's Nth function. */
#pragma once

#include "fuzz.h"
#include "server/parameters.h"

void question_make_request(uint64_t *random, struct text *out);
void question_make_report(uint64_t *random, struct text *out);
/* Of any kind. */
void question_make(uint64_t *random, struct text *out);
/* Appends "&NAME=VALUE". */
void question_add_option(uint64_t *random, struct text *out);

/* Cuts `question` apart. */
void question_ask(struct profile *profile, char *question);

/* One of the results among the seeds, for targets whose input is the question. It stays open. */
struct profile *question_sound_profile(size_t number);
