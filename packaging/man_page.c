/* man_page.c: each command's help, in roff. */
#include <ctype.h>
#include <string.h>

#include "cli/commands.h"
#include "cli/vtune/options.h"
#include "reference.h"

/* roff would turn these into typographic signs, which a shell does not take. */
static void write_escaped(const char *text, size_t length)
{
    static const char *const escapes[128] = {['\\'] = "\\e",  ['-'] = "\\-",   ['\''] = "\\(aq",
                                             ['`'] = "\\(ga", ['^'] = "\\(ha", ['~'] = "\\(ti"};
    for (size_t i = 0; i < length; i++) {
        unsigned char byte = (unsigned char)text[i];
        if (byte < COUNT_OF(escapes) && escapes[byte])
            fputs(escapes[byte], stdout);
        else
            putchar(byte);
    }
}

static void write_in_font(char font, const char *text)
{
    printf("\\f%c", font);
    write_escaped(text, strlen(text));
    fputs("\\fR", stdout);
}

static void write_line(const char *text, size_t length)
{
    fputs(*text == '.' ? "\\&" : "", stdout);
    write_escaped(text, length);
    putchar('\n');
}

static void write_heading(const char *title)
{
    fputs(".PP\n", stdout);
    write_in_font('I', title);
    puts(":");
}

static void write_option(const struct option_spec *option, const char *dashes)
{
    puts(".TP");
    if (option->letter)
        printf("\\fB\\-%c\\fR, ", option->letter);
    write_in_font('B', dashes);
    write_in_font('B', option->name);
    if (option->value_name) {
        putchar(' ');
        write_in_font('I', option->value_name);
    }
    putchar('\n');
    write_line(option->help, strlen(option->help));
}

static void write_entry(size_t depth, const char *name, const char *help)
{
    puts(depth ? ".RS\n.PD 0\n.TP 17" : ".TP");
    write_in_font(depth ? 'I' : 'B', name);
    putchar('\n');
    write_line(help, strlen(help));
    fputs(depth ? ".PD\n.RE\n" : "", stdout);
}

static const struct help_writer writer = {write_heading, write_option, write_entry};

/* Indented lines are a table or examples, and keep their layout. */
static void write_lines(const char *text)
{
    bool keeps_layout = false;
    while (*text) {
        size_t length = strcspn(text, "\n");
        if (keeps_layout != (*text == ' '))
            puts(keeps_layout ? ".EE" : ".EX");
        keeps_layout = *text == ' ';
        write_line(text, length);
        text += length + (text[length] == '\n');
    }
    fputs(keeps_layout ? ".EE\n" : "", stdout);
}

static void write_usage(const struct command *command)
{
    static const char separator[] = "   or   ";
    for (const char *form = command->usage; form;) {
        const char *end = strstr(form, separator);
        printf("\\fBhotspur %s\\fR ", command->name);
        write_line(form, end ? (size_t)(end - form) : strlen(form));
        puts(".br");
        form = end ? end + strlen(separator) : NULL;
    }
}

static void write_command(const struct command *command)
{
    fputs(".SH HOTSPUR ", stdout);
    for (const char *letter = command->name; *letter; letter++)
        putchar(toupper((unsigned char)*letter));
    putchar('\n');
    write_usage(command);
    puts(".PP");
    write_lines(command->description);
    command_write_options(command, &writer);
    if (command->write_more_help)
        command->write_more_help(&writer);
    write_heading("Examples");
    write_lines(command->examples);
}

void reference_write_man_page(void)
{
    puts(".SH COMMANDS");
    for (size_t i = 0; commands[i]; i++)
        write_entry(0, commands[i]->name, commands[i]->summary);
    for (size_t i = 0; commands[i]; i++)
        write_command(commands[i]);
    puts(".SH VTUNE'S COMMAND LINE\n"
         "hotspur takes these when its first argument is one of them, or when it is run through a\n"
         "link named \\fBvtune\\fR or \\fBamplxe\\-cl\\fR.");
    vtune_options_write(&writer);
}
