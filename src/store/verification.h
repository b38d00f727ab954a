/* verification.h: reads all of a result, to find what is wrong with it. */
#pragma once

#include "store/reader.h"

/* Fails on the first thing that is wrong or missing. */
struct error *store_reader_verify(const struct store_reader *reader);
