#include "capture/machine.h"

#include <cpuid.h>
#include <string.h>

#include "base/os_file_windows.h"

static const char *cpu_model(struct arena *arena)
{
    const unsigned first_leaf = 0x80000002;
    unsigned words[3][4] = {0};
    for (unsigned i = 0; i < COUNT_OF(words); i++)
        __get_cpuid(first_leaf + i, &words[i][0], &words[i][1], &words[i][2], &words[i][3]);
    const char *model = arena_copy(arena, words, sizeof words);
    return model + strspn(model, " ");
}

static const char *system_name(struct arena *arena)
{
    OSVERSIONINFOW version = {.dwOSVersionInfoSize = sizeof version};
    GetVersionExW(&version); /* It is true, because the manifest names Windows 10. */
    const char *(*wine_version)(void) = os_system_function(L"ntdll.dll", "wine_get_version");
    return arena_printf(arena, "Windows %lu.%lu.%lu%s%s", version.dwMajorVersion,
                        version.dwMinorVersion, version.dwBuildNumber,
                        wine_version ? " under Wine " : "", wine_version ? wine_version() : "");
}

struct machine machine_describe(struct arena *arena)
{
    wchar_t name[256] = L"";
    GetComputerNameExW(ComputerNameDnsHostname, name, &(DWORD){COUNT_OF(name)});
    CLEANUP(text_release) struct text host = {0};
    CLEANUP(text_release) struct text directory = {0};
    os_append_wide(&host, name);
    os_file_append_final_path(&directory, ".");
    return (struct machine){
        .host = arena_copy_string(arena, text_string(&host)),
        .system = system_name(arena),
        .cpu_model = cpu_model(arena),
        .directory = arena_copy_string(arena, text_string(&directory)),
        .cpu_count = GetActiveProcessorCount(ALL_PROCESSOR_GROUPS),
    };
}

uint64_t machine_own_cpu_ns(void)
{
    FILETIME created, exited, system = {0}, user = {0};
    GetProcessTimes(GetCurrentProcess(), &created, &exited, &system, &user);
    return os_file_time_ns(system) + os_file_time_ns(user);
}

struct bytes machine_vdso(void)
{
    return (struct bytes){0};
}

uint64_t machine_clock_error_ns(void)
{
    return 0;
}
