/* fuzz.c: libFuzzer's entry points. One executable holds all targets; --target=NAME chooses. */
#include "fuzz.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/hash.h"
#include "base/memory.h"
#include "mutation.h"

#define AS_TARGET_ADDRESS(name) &name##_target,
static const struct fuzz_target *const targets[] = {FUZZ_TARGETS(AS_TARGET_ADDRESS)};

static const struct fuzz_target *chosen;
static volatile uint64_t read_sum;

int LLVMFuzzerInitialize(const int *count, char ***arguments)
{
    for (int i = 1; i < *count; i++) {
        const char *word = (*arguments)[i];
        for (size_t j = 0; text_starts_with(word, "--target=") && j < COUNT_OF(targets); j++) {
            if (strcmp(word + strlen("--target="), targets[j]->name) == 0)
                chosen = targets[j];
        }
    }
    if (chosen)
        return 0;
    fputs("Give one of these as --target=NAME:\n", stderr);
    for (size_t i = 0; i < COUNT_OF(targets); i++)
        puts(targets[i]->name);
    exit(EXIT_FAILURE);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size_bytes)
{
    fuzz_confine(true);
    chosen->run((struct bytes){data, size_bytes});
    fuzz_confine(false);
    return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size_bytes, size_t capacity_bytes,
                               unsigned seed)
{
    struct mutation mutation = {data, size_bytes, capacity_bytes, seed};
    if (chosen->mutate && random_below(&mutation.random, 16) && chosen->mutate(&mutation))
        return mutation.size_bytes;
    return LLVMFuzzerMutate(data, size_bytes, capacity_bytes);
}

const char *fuzz_file(struct bytes contents)
{
    static int descriptor = -1;
    static char path[32];
    if (descriptor < 0) {
        descriptor = memfd_create("input", 0);
        snprintf(path, sizeof path, "/proc/self/fd/%d", descriptor);
    }
    if (ftruncate(descriptor, (off_t)contents.size_bytes) != 0 ||
        pwrite(descriptor, contents.data, contents.size_bytes, 0) != (ssize_t)contents.size_bytes)
        abort();
    return path;
}

char *fuzz_string(struct bytes input)
{
    size_t length = input.size_bytes ? strnlen((const char *)input.data, input.size_bytes) : 0;
    char *string = memory_alloc(length + 1, 1);
    return length ? memcpy(string, input.data, length) : string;
}

bool fuzz_accepts(struct error *error)
{
    if (error && !*error_message(error))
        abort();
    error_destroy(error);
    return !error;
}

void fuzz_require(struct error *error)
{
    if (error) {
        fprintf(stderr, "this must not fail: %s\n", error_message(error));
        abort();
    }
}

void fuzz_read_string(const char *string)
{
    read_sum += string ? strlen(string) : 0;
}

void fuzz_read_bytes(struct bytes bytes)
{
    read_sum += hash_bytes(bytes.data, bytes.size_bytes);
}
