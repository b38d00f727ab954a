/* reference.c: the program that the build runs for the man page and the completions. */
#include "reference.h"

#include <stdio.h>
#include <string.h>

int main(int argc, char **argv)
{
    if (argc == 2 && strcmp(argv[1], "man") == 0) {
        reference_write_man_page();
    } else if (argc == 2 && strcmp(argv[1], "completions") == 0) {
        reference_write_completions();
    } else {
        fputs("Usage: hotspur-reference man|completions\n", stderr);
        return 2;
    }
    return fflush(stdout) != 0 || ferror(stdout);
}
