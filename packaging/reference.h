/* reference.h: writes the parts of the man page and of the completions that come from hotspur's own
 * tables. Both go to standard output, and fill @TABLES@ in the templates beside this file. */
#pragma once

void reference_write_man_page(void);
/* The cases of _hotspur_look_up, in words.sh. */
void reference_write_completions(void);
