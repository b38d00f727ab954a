/* marks.h: hazards as the source and assembly views show them. The texts live in the arena. */
#pragma once

#include "query/hazards/findings.h"

/* Each leaves the row alone where there is no hazard. Otherwise it puts the kinds into the cell,
 * joined by "; ", and adds to the row's note. */
void hazard_marks_instruction(const struct findings *findings,
                              const struct met_instruction *instruction, struct report_row *row,
                              size_t cell, struct arena *arena);
/* A line also has the hazards of the code that is inlined there. */
void hazard_marks_line(const struct findings *findings, const char *path, uint32_t line,
                       struct report_row *row, size_t cell, struct arena *arena);
