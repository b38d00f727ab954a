/* outline.h: lays tasks out from the runs that a result stores, without reading the tasks. The
 * lanes of nested tasks are then outlines: their chunks have no spans, and close_up.h reads those
 * that a view needs. */
#pragma once

#include "query/timeline/timeline.h"

/* Fills the tracks' spans. False if too few tasks have runs, or those do not fit into lanes. The
 * timeline is then fit only to be destroyed. */
bool outline_load(struct timeline *timeline);
