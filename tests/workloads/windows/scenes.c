/* One scene for each thing that the Windows collector must get right. Usage: scenes SCENE... */
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#include "scene.h"

enum {
    MILLISECOND = 1000000, /* Roughly, in rounds of BURN. */
    FIBER_ROUNDS = 5000,
};

OWN_FRAME static void heavy(void)
{
    BURN(9 * MILLISECOND); /* heavy line */
}

OWN_FRAME static void light(void)
{
    BURN(3 * MILLISECOND);
}

OWN_FRAME static void middle(size_t extra_bytes)
{
    volatile char *room = __builtin_alloca(extra_bytes);
    room[0] = 0;
    heavy();
    light();
}

OWN_FRAME static void split(double seconds)
{
    FOR_SECONDS(seconds)
    middle(20000);
}

OWN_FRAME static DWORD WINAPI worker(void *unused)
{
    (void)unused;
    HRESULT(*describe)
    (HANDLE, const wchar_t *) =
        (void *)GetProcAddress(GetModuleHandleW(L"kernelbase.dll"), "SetThreadDescription");
    describe(GetCurrentThread(), L"w\u00f6rker \u4e16");
    split(0.3);
    printf("worker %f\n", thread_seconds());
    return 0;
}

OWN_FRAME static void join_worker(void)
{
    WaitForSingleObject(CreateThread(NULL, 0, worker, NULL, 0, NULL), INFINITE);
}

OWN_FRAME static void nap(void)
{
    ULONGLONG start = GetTickCount64();
    Sleep(300);
    printf("nap %f\n", (double)(GetTickCount64() - start) / 1e3);
}

OWN_FRAME static void work_and_sleep(void)
{
    for (int round = 0; round < 20; round++) {
        BURN(10000000);
        Sleep(20);
    }
}

OWN_FRAME static void sleep_for_no_time(void)
{
    FOR_SECONDS(0.2)
    for (int round = 0; round < 5000; round++)
        Sleep(0);
}

static void *fibers[3];

OWN_FRAME static void busy_loop(void)
{
    BURN(FIBER_ROUNDS);
}

OWN_FRAME static void WINAPI first_fiber(void *unused)
{
    (void)unused;
    for (;;) {
        for (int i = 0; i < 1000; i++) {
            busy_loop();
            SwitchToFiber(fibers[2]);
        }
        SwitchToFiber(fibers[0]);
    }
}

OWN_FRAME static void WINAPI second_fiber(void *unused)
{
    (void)unused;
    for (;;) {
        busy_loop();
        SwitchToFiber(fibers[1]);
    }
}

OWN_FRAME static void alternate_fibers(void)
{
    fibers[0] = ConvertThreadToFiber(NULL);
    fibers[1] = CreateFiber(0, first_fiber, NULL);
    fibers[2] = CreateFiber(0, second_fiber, NULL);
    FOR_SECONDS(0.6)
    SwitchToFiber(fibers[1]);
    split(0.1);
    ConvertFiberToThread();
}

OWN_FRAME static void yield(void)
{
    FOR_SECONDS(0.3)
    {
        for (int i = 0; i < 1000; i++)
            SwitchToThread();
    }
}

/* Each is unloaded before the next takes its addresses. */
OWN_FRAME static void reload_plugins(void)
{
    HMODULE places[2] = {0};
    for (int round = 0; round < 8; round++) {
        HMODULE plugin = places[round % 2] = LoadLibraryA(round % 2 ? "pear.dll" : "plum.dll");
        ((void (*)(double))(void *)GetProcAddress(plugin, round % 2 ? "ripen_pear" : "ripen_plum"))(
            0.05);
        FreeLibrary(plugin);
    }
    printf("same_place %d\n", places[0] == places[1]);
}

static DWORD WINAPI churn(void *unused)
{
    (void)unused;
    FOR_SECONDS(0.1)
    FreeLibrary(LoadLibraryA("plum.dll"));
    return 0;
}

static void contend_for_loader(void)
{
    HANDLE other = CreateThread(NULL, 0, churn, NULL, 0, NULL);
    churn(NULL);
    WaitForSingleObject(other, INFINITE);
}

static void run_child(void)
{
    wchar_t path[MAX_PATH], line[] = L"child split";
    GetModuleFileNameW(NULL, path, MAX_PATH);
    PROCESS_INFORMATION child;
    CreateProcessW(path, line, NULL, NULL, TRUE, 0, NULL, NULL,
                   &(STARTUPINFOW){.cb = sizeof(STARTUPINFOW)}, &child);
    WaitForSingleObject(child.hProcess, INFINITE);
}

/* Works until the file "quit" exists, and says so after each tenth of a second. */
OWN_FRAME static void serve(void)
{
    while (GetFileAttributesA("quit") == INVALID_FILE_ATTRIBUTES) {
        split(0.1);
        printf("pid %lu\n", GetCurrentProcessId());
        fflush(stdout);
    }
}

typedef uint32_t quad __attribute__((vector_size(16), may_alias));

OWN_FRAME static quad forward(volatile uint32_t *words)
{
    quad sum = {0};
    for (uint32_t i = 0; i < MILLISECOND / 10; i++) {
        words[1] = i;
        sum += *(volatile quad *)words; /* forward line */
    }
    return sum;
}

static void block_forwarding(void)
{
    static _Alignas(64) uint32_t words[4];
    FOR_SECONDS(0.5)
    forward(words);
}

static CRITICAL_SECTION section;

OWN_FRAME static DWORD WINAPI enter_section(void *unused)
{
    (void)unused;
    EnterCriticalSection(&section);
    LeaveCriticalSection(&section);
    return 0;
}

OWN_FRAME static void hold_section(void)
{
    InitializeCriticalSection(&section);
    EnterCriticalSection(&section);
    HANDLE other = CreateThread(NULL, 0, enter_section, NULL, 0, NULL);
    while (*(volatile LONG *)&section.LockCount < 1) /* Wine counts the waiters there. */
        Sleep(1);
    split(0.2);
    LeaveCriticalSection(&section);
    WaitForSingleObject(other, INFINITE);
}

/* In frames.s. */
void chained_frame(uint64_t rounds);
void all_prologue(uint64_t rounds);

OWN_FRAME static void odd_frames(void)
{
    FOR_SECONDS(0.4)
    {
        chained_frame(MILLISECOND);
        all_prologue(MILLISECOND / 4);
    }
}

static int echo(wchar_t **words)
{
    for (char narrow[1000]; *words; words++) {
        WideCharToMultiByte(CP_UTF8, 0, *words, -1, narrow, sizeof narrow, NULL, NULL);
        printf("[%s]\n", narrow);
    }
    return 42;
}

static void split_alone(void)
{
    split(0.5);
    printf("split %f\n", thread_seconds());
}

OWN_FRAME int wmain(int count, wchar_t **words)
{
    static const struct {
        const wchar_t *name;
        void (*play)(void);
    } scenes[] = {
        {L"split", split_alone},
        {L"worker", join_worker},
        {L"nap", nap},
        {L"doze", work_and_sleep},
        {L"sleep0", sleep_for_no_time},
        {L"fibers", alternate_fibers},
        {L"yield", yield},
        {L"plugins", reload_plugins},
        {L"loader", contend_for_loader},
        {L"child", run_child},
        {L"serve", serve},
        {L"frames", odd_frames},
        {L"forward", block_forwarding},
        {L"lock", hold_section},
    };
    for (int i = 1; i < count; i++) {
        if (wcscmp(words[i], L"echo") == 0)
            return echo(words + i + 1);
        for (size_t j = 0; j < sizeof scenes / sizeof *scenes; j++) {
            if (wcscmp(words[i], scenes[j].name) == 0)
                scenes[j].play();
        }
    }
    return 0;
}
