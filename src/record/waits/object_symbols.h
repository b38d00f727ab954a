/* object_symbols.h: the resolver's part in waits: it names the objects that are variables. */
#pragma once

#include "record/resolution.h"

void object_symbols_write(struct resolution *resolution);
