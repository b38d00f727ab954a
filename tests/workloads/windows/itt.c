/* ITT calls from many threads and two fibers. No package has Intel's stub for Windows, so this file
 * stands in for it, with the same global block and function names. */
#include <stdlib.h>

#include "scene.h"

enum {
    THREAD_COUNT = 32,
    TASK_COUNT = 20,
};

struct id {
    uint64_t parts[3];
};

struct handle { /* A string's. A domain's has `flags` before it. */
    const char *narrow;
    const wchar_t *wide;
    int extra;
    void *more, *next;
};

struct domain {
    int flags;
    struct handle name;
};

static struct domain *(*domain_createA)(const char *);
static struct handle *(*string_handle_createA)(const char *);
static struct handle *(*string_handle_createW)(const wchar_t *);
static void (*task_begin)(struct domain *, struct id, struct id, struct handle *);
static void (*task_end)(struct domain *);
static void (*thread_set_nameW)(const wchar_t *);
static void (*metadata_str_addW)(struct domain *, struct id, struct handle *, const wchar_t *,
                                 size_t);
static void *(*counter_createA_v3)(struct domain *, const char *, int);
static void *(*counter_createW)(const wchar_t *, const wchar_t *);
static void (*counter_inc)(void *);

#define SLOT(name)                             \
    {                                          \
        "__itt_" #name, &(name), NULL, NULL, 0 \
    }
static struct {
    const char *name;
    void *pointer, *first_call, *without_collector;
    int group;
} slots[] = {
    SLOT(domain_createA),
    SLOT(string_handle_createA),
    SLOT(string_handle_createW),
    SLOT(task_begin),
    SLOT(task_end),
    SLOT(thread_set_nameW),
    SLOT(metadata_str_addW),
    SLOT(counter_createA_v3),
    SLOT(counter_createW),
    SLOT(counter_inc),
    {0},
};

/* The stub itself makes the handles that are asked for before the first real call. */
static struct domain early_domain = {1, {.wide = L"fr\u00fch"}};
static struct handle early_task = {.wide = L"early \u4e16"};

static struct {
    unsigned char magic[8];
    unsigned long version[3];
    long is_initialized, has_mutex, counter;
    CRITICAL_SECTION mutex;
    void *library, *error_handler, *path, *slots, *next, *threads, *domains, *strings;
} stub = {.slots = slots, .domains = &early_domain, .strings = &early_task};

static const struct id none;
static _Atomic int finished_count;

static DWORD WINAPI work(void *unused)
{
    static struct handle *volatile cached;
    (void)unused;
    thread_set_nameW(L"r\u00e4uber");
    for (int i = 0; i < TASK_COUNT; i++) {
        if (!cached)
            cached = string_handle_createW(L"cached \U0001f600");
        task_begin(domain_createA("late"), none, none, cached);
        task_end(domain_createA("late"));
    }
    finished_count++;
    return 0;
}

static void *first_fiber;

/* Its task stays open while the other fiber's begins and ends. */
OWN_FRAME static void WINAPI on_fiber(void *unused)
{
    (void)unused;
    task_begin(&early_domain, none, none, string_handle_createA("on fiber"));
    SwitchToFiber(first_fiber);
    FOR_SECONDS(0.15)
    BURN(1000000);
    task_end(&early_domain);
    SwitchToFiber(first_fiber);
}

int main(void)
{
    HMODULE agent = LoadLibraryA(getenv("INTEL_LIBITTNOTIFY64"));
    ((void (*)(void *, int))(void *)GetProcAddress(agent, "__itt_api_init"))(&stub, -1);

    task_begin(&early_domain, none, none, &early_task);
    metadata_str_addW(&early_domain, none, string_handle_createA("file"), L"\u00e9t\u00e9.bin!", 7);
    first_fiber = ConvertThreadToFiber(NULL);
    void *other = CreateFiber(0, on_fiber, NULL);
    SwitchToFiber(other);
    task_end(&early_domain);
    SwitchToFiber(other);

    counter_inc(counter_createW(L"z\u00e4hler", L"late"));
    counter_inc(counter_createA_v3(&early_domain, "narrow", 1));
    /* These may end within a tick, and nothing here keeps them. */
    for (int i = 0; i < THREAD_COUNT; i++)
        CloseHandle(CreateThread(NULL, 0, work, NULL, 0, NULL));
    while (finished_count < THREAD_COUNT)
        Sleep(1);
    printf("cached %d\n", THREAD_COUNT * TASK_COUNT);
    return 0;
}
