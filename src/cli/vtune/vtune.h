/* vtune.h: takes VTune's command line, and translates it to our commands and queries. */
#pragma once

#include <stdbool.h>

/* Whether `argv`, with the program's name first, is in VTune's syntax. */
bool vtune_recognise(char **argv);
/* Prints its own errors, and gives the exit status. */
int vtune_main(char **argv);
