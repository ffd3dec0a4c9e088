#include "base/command.h"

#include "base/array.h"
#include "base/mapping.h"
#include "base/stamp.h"
#include "base/text.h"
#include "base/units.h"

#include <ctype.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Messages that begin "file:line:column:" keep the form that editors jump to. */
static bool has_position(const char *text)
{
    const char *tag = strstr(text, ": error: ");
    tag = tag ? tag : strstr(text, ": warning: ");
    return tag && tag > text && isdigit((unsigned char)tag[-1]) &&
           !memchr(text, '\n', (size_t)(tag - text));
}

static void print_message(const struct command *command, const char *tag, const char *text)
{
    fflush(stdout);
    if (!has_position(text))
        fprintf(stderr, "%s: %s", command->name, tag);
    text_print_lines(stderr, text);
    fputc('\n', stderr);
}

static void print_formatted(const struct command *command, const char *format, va_list arguments)
{
    struct error message;
    vsnprintf(message.text, sizeof message.text, format, arguments);
    print_message(command, "", message.text);
}

void command_say(const struct command *command, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_formatted(command, format, arguments);
    va_end(arguments);
}

int command_misused(const struct command *command, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_formatted(command, format, arguments);
    va_end(arguments);
    fprintf(stderr, "usage: %s %s\nRun '%s --help' for examples.\n", command->name, command->usage,
            command->name);
    return EXIT_USAGE;
}

int command_failed(const struct command *command, const struct error *error)
{
    print_message(command, "error: ", error->text);
    return EXIT_FAILURE;
}

int command_finish(const struct command *command, int exit_code)
{
    if (fflush(stdout) == 0 && !ferror(stdout))
        return exit_code;
    struct error error;
    error_format_errno(&error, "cannot write the output");
    return command_failed(command, &error);
}

static void say_warning(void *command, const char *text)
{
    print_message(command, "warning: ", text);
}

struct warnings command_warnings(const struct command *command)
{
    return (struct warnings){say_warning, (void *)command};
}

static void print_option(const struct option_row *row)
{
    int width = row->letter ? printf("  -%c, ", row->letter) : printf("      ");
    width += printf("--%s %s", row->name, row->value_name ? row->value_name : "");
    printf("%*s%s\n", MAX(1, 28 - width), "", row->help);
}

static void print_help(const struct command *command)
{
    printf("Examples:\n%s\n%s\n\nUsage: %s %s\n\nOptions:\n", command->examples, command->summary,
           command->name, command->usage);
    for (const struct option_row *row = command->options; row->name; row++)
        print_option(row);
    print_option(&(struct option_row){'h', "help", .help = "show this help"});
    print_option(&(struct option_row){0, "version", .help = "show the version"});
    if (command->print_more_help) {
        putchar('\n');
        command->print_more_help(stdout);
    }
}

static bool store(const struct option_row *row, const char *value, struct error *error)
{
    static bool (*const parsers[])(const char *, int64_t *,
                                   struct error *) = {[OPTION_INTEGER] = parse_integer,
                                                      [OPTION_TIME] = parse_time,
                                                      [OPTION_SIZE] = parse_size,
                                                      [OPTION_RATE] = parse_rate};
    struct option_list *list = row->target;
    switch (row->kind) {
    case OPTION_FLAG:
        *(bool *)row->target = true;
        return !value || fail(error, "it takes no value; leave out '%s'", value);
    case OPTION_TEXT:
        *(const char **)row->target = value;
        return *value || fail(error, "its %s is empty", row->value_name);
    case OPTION_LIST:
        if (list->count == COUNT_OF(list->items))
            return fail(error, "it may be given %zu times at most", list->count);
        list->items[list->count++] = value;
        return true;
    case OPTION_REAL:
        return parse_real(value, row->target, error);
    default:
        return parsers[row->kind](value, row->target, error) &&
               (*(int64_t *)row->target >= 0 ||
                fail(error, "%s is negative; give 0 or more", value));
    }
}

/* Also finds a value joined to the option, as in -Ilib and --until=2s. */
static const struct option_row *find_option(const struct command *command, const char *word,
                                            const char **value, struct error *error)
{
    const bool is_long = word[1] == '-';
    const char *typed = word + 1 + is_long;
    const size_t length = strcspn(typed, "=");
    char name[64];
    snprintf(name, sizeof name, "%.*s", (int)length, typed);
    struct suggestion suggestion = {.typed = name};
    suggestion_offer(&suggestion, "help");
    suggestion_offer(&suggestion, "version");
    for (const struct option_row *row = command->options; row->name; row++) {
        if (is_long ? strcmp(name, row->name) == 0 : typed[0] == row->letter) {
            const char *rest = is_long ? typed + length : typed + 1;
            *value = *rest ? rest + is_long : NULL;
            return row;
        }
        suggestion_offer(&suggestion, row->name);
    }
    if (suggestion.best)
        error_format(error, "there is no option %s; did you mean --%s?", word, suggestion.best);
    else
        error_format(error, "there is no option %s", word);
    return NULL;
}

/* Takes the option at **next, and its value, leaving *next on the last word used. */
static bool take_option(const struct command *command, char ***next, struct error *error)
{
    const char *value = NULL;
    const struct option_row *row = find_option(command, **next, &value, error);
    if (!row)
        return false;
    if (row->kind != OPTION_FLAG && !value && !(value = *++*next))
        return fail(error, "--%s needs a %s after it", row->name, row->value_name);
    return store(row, value, error) || fail(error, "--%s: %s", row->name, error->text);
}

static bool prints_help_or_version(const struct command *command, const char *word)
{
    if (strcmp(word, "-h") == 0 || strcmp(word, "--help") == 0)
        print_help(command);
    else if (strcmp(word, "--version") == 0)
        printf("%.*s %s\n", (int)strcspn(command->name, " "), command->name, VPMT_VERSION);
    else
        return false;
    return true;
}

/* For SIGXFSZ, so that the write fails as on a full disk. Children would inherit SIG_IGN. */
static void ignore_signal(int signal_number)
{
    (void)signal_number;
}

static const char *command_name;

/* The result would be wrong. Exiting is safe, since no output has replaced its file yet. */
static void exit_on_loss(const char *path)
{
    static atomic_flag is_said = ATOMIC_FLAG_INIT;
    while (atomic_flag_test_and_set(&is_said)) /* by another thread */
        pause();
    const char *const words[] = {command_name, ": error: ", path, STAMP_CHANGED, "\n"};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (write(STDERR_FILENO, words[i], strlen(words[i])) < 0)
            break;
    _exit(EXIT_FAILURE);
}

bool command_parse(const struct command *command, int argc, char **argv, struct operands *operands,
                   int *exit_code)
{
    sigaction(SIGXFSZ, &(struct sigaction){.sa_handler = ignore_signal}, NULL);
    command_name = command->name;
    mapping_catch_losses(exit_on_loss);
    *operands = (struct operands){argv + 1, 0};
    *exit_code = EXIT_SUCCESS;
    bool options_ended = false;
    struct error error;
    for (char **next = argv + 1; next < argv + argc; next++) {
        if (options_ended || (*next)[0] != '-' || !(*next)[1]) {
            operands->items[operands->count++] = *next;
        } else if (strcmp(*next, "--") == 0) {
            options_ended = true;
        } else if (prints_help_or_version(command, *next)) {
            return false;
        } else if (!take_option(command, &next, &error)) {
            *exit_code = command_misused(command, "%s", error.text);
            return false;
        }
    }
    if (operands->count < command->min_operands)
        *exit_code = command_misused(command, "an argument is missing");
    else if (operands->count > command->max_operands)
        *exit_code = command_misused(command, "'%s' is one argument too many",
                                     operands->items[command->max_operands]);
    return *exit_code == EXIT_SUCCESS;
}
