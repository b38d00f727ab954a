#include "capture/ptrace/program_linux.h"

#include <elf.h>
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>
#include <sys/xattr.h>

#include "base/cursor.h"
#include "base/hash.h"
#include "base/os_file_linux.h"
#include "capture/proc_linux.h"
#include "capture/target.h"

enum {
    PATH_BYTES = 32,
    WORD_BYTES = 8,
};

static bool read_struct(struct bytes file, uint64_t offset, void *out, size_t size_bytes)
{
    struct cursor in = cursor_over(file);
    cursor_seek(&in, offset);
    struct bytes bytes = cursor_bytes(&in, size_bytes);
    if (bytes.data)
        memcpy(out, bytes.data, size_bytes);
    return bytes.data;
}

/* The file's bytes from `vaddr` on, in a segment of that type; all of it if `vaddr` is 0. */
static struct cursor find_segment(struct bytes file, uint32_t type, uint64_t vaddr)
{
    Elf64_Ehdr header;
    Elf64_Phdr segment;
    if (!read_struct(file, 0, &header, sizeof header) || header.e_ident[EI_CLASS] != ELFCLASS64)
        return (struct cursor){0};
    for (size_t i = 0; i < header.e_phnum && read_struct(file, header.e_phoff + i * sizeof segment,
                                                         &segment, sizeof segment);
         i++) {
        uint64_t skipped_bytes = vaddr ? vaddr - segment.p_vaddr : 0;
        if (segment.p_type != type || skipped_bytes >= segment.p_filesz)
            continue;
        struct cursor in = cursor_over(file);
        cursor_seek(&in, segment.p_offset + skipped_bytes);
        return cursor_over(cursor_bytes(&in, segment.p_filesz - skipped_bytes));
    }
    return (struct cursor){0};
}

/* The names of the libraries and symbols that the program links with. */
static struct bytes linked_names(struct bytes file)
{
    uint64_t vaddr = 0, size_bytes = 0;
    for (struct cursor in = find_segment(file, PT_DYNAMIC, 0); cursor_left(&in);) {
        uint64_t tag = cursor_u64(&in);
        uint64_t value = cursor_u64(&in);
        vaddr = tag == DT_STRTAB ? value : vaddr;
        size_bytes = tag == DT_STRSZ ? value : size_bytes;
    }
    struct cursor names = find_segment(file, PT_LOAD, vaddr);
    return cursor_bytes(&names, size_bytes);
}

static enum program_kind classify_file(const char *path)
{
    static const char *const signs[] = {"libasan.so", "liblsan.so", "__lsan_"};
    CLEANUP(os_mapping_cleanup) struct os_mapping *file = NULL;
    CLEANUP(error_cleanup) struct error *error = os_mapping_open(path, &file);
    struct bytes names = error ? (struct bytes){0} : linked_names(os_mapping_bytes(file));
    if (!names.data)
        return PROGRAM_ORDINARY;
    bool is_tracing = memmem(names.data, names.size_bytes, "ptrace", sizeof "ptrace");
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        is_tracing |= memmem(names.data, names.size_bytes, signs[i], strlen(signs[i])) != NULL;
    return is_tracing ? PROGRAM_TRACING : PROGRAM_ORDINARY;
}

/* A number in a line of a status file, or 0. */
static uint64_t status_number(const struct text *status, const char *name, int position, int base)
{
    char *at = (char *)proc_field(status, name);
    uint64_t number = 0;
    for (int i = 0; at && i <= position; i++)
        number = strtoull(at, &at, base);
    return number;
}

static bool lacks_privileges(uint32_t tid, const char *path, const struct stat *file)
{
    bool has_capabilities = getxattr(path, "security.capability", NULL, 0) > 0;
    struct statvfs mount;
    if ((!(file->st_mode & (S_ISUID | S_ISGID)) && !has_capabilities) ||
        statvfs(path, &mount) != 0 || mount.f_flag & ST_NOSUID)
        return false;
    CLEANUP(text_release) struct text status = {0};
    proc_read(&status, "/proc/%" PRIu32 "/status", tid);
    return !status_number(&status, "NoNewPrivs", 0, 10) &&
           ((file->st_mode & S_ISUID && status_number(&status, "Uid", 1, 10) != file->st_uid) ||
            (file->st_mode & S_ISGID && status_number(&status, "Gid", 1, 10) != file->st_gid) ||
            (has_capabilities && !status_number(&status, "CapPrm", 0, 16)));
}

static void name_program(uint32_t tid, char *path_out)
{
    snprintf(path_out, PATH_BYTES, "/proc/%" PRIu32 "/exe", tid);
}

enum program_kind program_classify(uint32_t tid, struct id_map *known)
{
    char path[PATH_BYTES];
    name_program(tid, path);
    struct stat file;
    if (stat(path, &file) != 0)
        return errno == EACCES ? PROGRAM_UNREADABLE : PROGRAM_ORDINARY;
    if (lacks_privileges(tid, path, &file))
        return PROGRAM_PRIVILEGED;
    const uint64_t identity[] = {file.st_dev, file.st_ino, os_file_info_from(&file).modified_ns};
    uint64_t key = hash_bytes(identity, sizeof identity);
    if (!id_map_get(known, key))
        id_map_put(known, key, classify_file(path));
    return id_map_get(known, key);
}

/* Where the name that was given to the exec lies, if it leads to the program and not to a script
 * that the program interprets; or 0. */
static uint64_t find_exec_name(uint32_t tid)
{
    CLEANUP(text_release) struct text facts = {0}, path = {0};
    proc_read(&facts, "/proc/%" PRIu32 "/auxv", tid);
    uint64_t vaddr = 0;
    for (struct cursor in = cursor_over((struct bytes){(uint8_t *)facts.data, facts.length});
         cursor_left(&in) && !vaddr;) {
        uint64_t type = cursor_u64(&in);
        uint64_t value = cursor_u64(&in);
        vaddr = type == AT_EXECFN ? value : 0;
    }
    char name[PATH_MAX] = "", program_path[PATH_BYTES];
    tracee_read(tid, vaddr, name, sizeof name - 1);
    text_printf(&path, "/proc/%" PRIu32 "/%s/%s", tid, *name == '/' ? "root" : "cwd", name);
    name_program(tid, program_path);
    struct os_file_info named, program;
    bool is_same = os_file_info(text_string(&path), &named) &&
                   os_file_info(program_path, &program) && named.device == program.device &&
                   named.inode == program.inode;
    return is_same ? vaddr : 0;
}

bool program_repeat_exec(uint32_t tid)
{
    static const uint8_t code[] = {
        0x6a, SYS_execve,
        0x58, 0x0f,
        0x05, /* push; pop rax; syscall */
        0x6a, TARGET_NOT_EXECUTABLE,
        0x5f, /* push; pop rdi */
        0x6a, SYS_exit,
        0x58, 0x0f,
        0x05, 0x90,
        0x90, 0x90, /* push; pop rax; syscall */
    };
    struct user_regs_struct registers;
    uint64_t name_vaddr = find_exec_name(tid), argument_count = 0;
    if (!name_vaddr || !tracee_get_registers(tid, &registers) || tracee_is_32_bit(&registers) ||
        tracee_read(tid, registers.rsp, &argument_count, WORD_BYTES) != WORD_BYTES ||
        !tracee_write_code(tid, registers.rip, code, sizeof code))
        return false;
    /* A new stack starts with the count, the arguments, a null and the environment. */
    registers.rdi = name_vaddr;
    registers.rsi = registers.rsp + WORD_BYTES;
    registers.rdx = registers.rsi + (argument_count + 1) * WORD_BYTES;
    tracee_set_registers(tid, &registers);
    return true;
}
