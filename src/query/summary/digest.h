/* digest.h: what the summary of a whole run takes from the samples and stacks, stored in a large
 * result so that a summary reads neither. The summary's own code works it out.
 *
 * A digest counts only while it is the last commit, after the very blocks that it was made from,
 * and only for the release and the built-in class rules that made it. */
#pragma once

#include "store/writer.h"

/* Commits one to the result that is being written at that path, unless that is small or damaged, or
 * has other events than time. Memory does not grow with the samples or tasks. */
struct error *digest_add(const char *path, struct store_writer *writer);
