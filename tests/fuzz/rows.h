/* rows.h: the check on targets that record: whatever went in, the result must open and be sound. */
#pragma once

#include "fuzz.h"
#include "record/transcriber.h"

/* Ends the recording, writes its rows, and reads them back. */
void rows_finish_and_verify(struct transcriber *transcriber);
