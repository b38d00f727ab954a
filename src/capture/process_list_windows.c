#include "base/os_windows.h"

#include <tlhelp32.h>

#include "base/memory.h"
#include "capture/process_list.h"

void process_list_named(const char *name, struct process_list *out)
{
    CLEANUP(text_release) struct text file = {0};
    text_printf(&file, "%s.exe", name ? name : "");
    CLEANUP(memory_cleanup)
    wchar_t *whole = os_wide(name ? name : ""), *extended = os_wide(file.data);
    CLEANUP(os_handle_cleanup) HANDLE snapshot = CreateToolhelp32Snapshot(TH32CS_SNAPPROCESS, 0);
    PROCESSENTRY32W entry = {.dwSize = sizeof entry};
    for (BOOL has_entry = Process32FirstW(snapshot, &entry); has_entry;
         has_entry = Process32NextW(snapshot, &entry)) {
        if ((!name || _wcsicmp(entry.szExeFile, whole) == 0 ||
             _wcsicmp(entry.szExeFile, extended) == 0) &&
            entry.th32ProcessID != GetCurrentProcessId())
            VEC_PUSH(&out->pids, entry.th32ProcessID);
    }
}
