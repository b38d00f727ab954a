#include "testing.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/arena.h"
#include "base/hash.h"

static char folder[] = "/tmp/hotspur-test-XXXXXX";
static struct arena paths;
static unsigned path_count;

void testing_expect_success(struct error *error, const char *file, int line)
{
    if (error) {
        print_error("%s\n", error_message(error));
        _fail(file, line);
    }
}

void testing_expect_failure(struct error *error, const char *text, const char *file, int line)
{
    if (!error || !strstr(error_message(error), text)) {
        print_error("expected \"%s\", got: %s\n", text, error ? error_message(error) : "success");
        _fail(file, line);
    }
    error_destroy(error);
}

static void remove_folder(void)
{
    for (unsigned i = 0; i < path_count; i++)
        remove(arena_printf(&paths, "%s/%u", folder, i));
    remove(folder);
    arena_release(&paths);
}

const char *testing_temporary_path(void)
{
    if (path_count == 0) {
        assert_non_null(mkdtemp(folder));
        atexit(remove_folder);
    }
    return arena_printf(&paths, "%s/%u", folder, path_count++);
}

uint64_t testing_random(uint64_t *state, uint64_t limit)
{
    return hash_u64(++*state) % limit;
}
