#include "capture/windows/launch_windows.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/os_file.h"
#include "base/shell_word.h"
#include "capture/target.h"

static bool find_with_extension(struct text *path)
{
    static const char *const extensions[] = {".exe", ".com", ".bat", ".cmd", ""};
    size_t length = path->length;
    for (size_t i = 0; i < COUNT_OF(extensions); i++) {
        text_set_length(path, length);
        text_append_string(path, extensions[i]);
        struct os_file_info file;
        if (os_file_info(text_string(path), &file) && file.is_regular)
            return true;
    }
    return false;
}

static void append_variable(struct text *out, const wchar_t *name)
{
    DWORD size = GetEnvironmentVariableW(name, NULL, 0);
    CLEANUP(memory_cleanup) wchar_t *value = memory_alloc(size + 1, sizeof *value);
    GetEnvironmentVariableW(name, value, size);
    os_append_wide(out, value);
}

/* As cmd.exe does, it tries the current folder first, unless the user has turned that off. */
bool target_find_program(const char *command, struct text *path_out)
{
    CLEANUP(text_release) struct text folders = {0};
    bool is_path = strpbrk(command, "/\\:");
    if (!is_path) {
        text_append_string(&folders, NeedCurrentDirectoryForExePathW(L"a") ? ";" : "");
        append_variable(&folders, L"PATH");
    }
    for (const char *folder = text_string(&folders);; folder++) {
        text_set_length(path_out, 0);
        for (; *folder && *folder != ';'; folder++) {
            if (*folder != '"')
                text_append_char(path_out, *folder);
        }
        text_printf(path_out, "%s%s", path_out->length ? "\\" : "", command);
        if (find_with_extension(path_out))
            return true;
        if (!*folder)
            return false;
    }
}

/* A program may read its own line, as cmd.exe does, so only what must be is quoted. A script's
 * arguments pass through cmd.exe first. */
static void append_word(struct text *line, const char *word, bool is_for_shell)
{
    if (is_for_shell || !*word || strpbrk(word, " \t\n\v\""))
        shell_word_append(line, word);
    else
        text_append_string(line, word);
}

static bool is_script(const char *path)
{
    const char *extension = strrchr(path, '.');
    return extension && (_stricmp(extension, ".bat") == 0 || _stricmp(extension, ".cmd") == 0);
}

static struct error *make_command_line(char *const *argv, struct text *path, struct text *out)
{
    bool is_for_shell = is_script(path->data);
    for (char *slash = path->data; (slash = strchr(slash, '/'));)
        *slash = '\\';
    append_word(out, is_for_shell ? path->data : argv[0], is_for_shell);
    while (*++argv) {
        if (is_for_shell && strpbrk(*argv, "\"%\r\n"))
            return error_new(ERROR_UNSUPPORTED,
                             "cannot run %s: cmd.exe would act on the quote, percent sign or line "
                             "break in '%s'; put that argument in the script",
                             path->data, *argv);
        text_append_char(out, ' ');
        append_word(out, *argv, is_for_shell);
    }
    return NULL;
}

static void set_variables(char *const *settings, bool is_set)
{
    for (; settings && *settings; settings++) {
        CLEANUP(memory_cleanup) wchar_t *name = os_wide(*settings);
        wchar_t *value = wcschr(name, L'=');
        *value++ = 0;
        SetEnvironmentVariableW(name, is_set ? value : NULL);
    }
}

static struct error *explain(const char *command, DWORD failure)
{
    const DWORD elevation_required = 740;
    if (failure == elevation_required)
        return error_new(
            ERROR_DENIED,
            "cannot run %s: it needs administrator rights; start hotspur with them too", command);
    if (failure == ERROR_BAD_EXE_FORMAT || failure == ERROR_EXE_MACHINE_TYPE_MISMATCH)
        return error_new(ERROR_UNSUPPORTED,
                         "cannot run %s: it is not a program for this system; name an .exe file",
                         command);
    return os_error(failure, "cannot run %s", command);
}

struct error *launch_suspended(char *const *argv, char *const *settings, PROCESS_INFORMATION *out)
{
    CLEANUP(text_release) struct text path = {0};
    CLEANUP(text_release) struct text line = {0};
    struct os_file_info file;
    if (!target_find_program(argv[0], &path))
        return os_file_info(argv[0], &file) && file.is_folder
                   ? error_new(ERROR_DENIED,
                               "cannot run %s: it is a folder, so name a program in it", argv[0])
                   : error_new(ERROR_NOT_FOUND, "%s: command not found; check the name and PATH",
                               argv[0]);
    TRY(make_command_line(argv, &path, &line));
    CLEANUP(memory_cleanup) wchar_t *wide_path = os_wide_path(path.data);
    CLEANUP(memory_cleanup) wchar_t *wide_line = os_wide(line.data);
    STARTUPINFOW startup = {.cb = sizeof startup};
    set_variables(settings, true);
    bool is_made = CreateProcessW(wide_path, wide_line, NULL, NULL, TRUE, CREATE_SUSPENDED, NULL,
                                  NULL, &startup, out);
    DWORD failure = GetLastError();
    set_variables(settings, false);
    return is_made ? NULL : explain(argv[0], failure);
}
