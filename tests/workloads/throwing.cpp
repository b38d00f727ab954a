// Threads that hold the locks of the loader, the allocator and the unwinder all the time.
// Usage: throwing LIBRARY
#include <dlfcn.h>
#include <pthread.h>

#include "workload.h"

struct Failure {
    void *block;
};

KEEP static void fail(void *block)
{
    throw Failure{block};
}

KEEP static void *churn(void *path)
{
    while (thread_seconds() < 0.1) {
        void *library = dlopen(static_cast<char *>(path), RTLD_NOW);
        try {
            fail(malloc(200000));
        } catch (const Failure &failure) {
            free(failure.block);
        }
        if (!library || dlclose(library) != 0)
            abort();
    }
    return nullptr;
}

int main(int, char **argv)
{
    pthread_t threads[3];
    for (pthread_t &thread : threads)
        pthread_create(&thread, nullptr, churn, argv[1]);
    for (pthread_t thread : threads)
        pthread_join(thread, nullptr);
}
