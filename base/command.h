/* The command line: options and help from one table, messages, and exit codes. */
#ifndef BASE_COMMAND_H
#define BASE_COMMAND_H

#include "base/error.h"

#include <stdio.h>

#define VPMT_VERSION "0.1.0"

enum { EXIT_USAGE = 2, EXIT_PARTIAL = 3 };

/* Each kind names the type of an option's target. */
enum option_kind {
    OPTION_FLAG,    /* bool */
    OPTION_TEXT,    /* const char * */
    OPTION_LIST,    /* struct option_list */
    OPTION_INTEGER, /* int64_t, like the next three; none may be negative */
    OPTION_TIME,
    OPTION_SIZE,
    OPTION_RATE,
    OPTION_REAL, /* double */
};

struct option_list {
    const char *items[256];
    size_t count;
};

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): rows read best in this order */
struct option_row {
    char letter; /* or 0 */
    const char *name;
    const char *value_name;
    enum option_kind kind;
    void *target; /* keeps its value if the option is not given */
    const char *help;
};

struct command {
    const char *name; /* "vpmt-net show" */
    const char *summary;
    const char *examples;             /* whole lines, indented by two */
    const char *usage;                /* what follows the name */
    const struct option_row *options; /* ends with a row of zeros */
    void (*print_more_help)(FILE *stream);
    size_t min_operands, max_operands;
};

struct operands {
    char **items; /* within argv */
    size_t count;
};

/* False after help or bad usage: exit with *exit_code. It also sets up signals, so that reading a
 * mapped file that has been truncated ends the program with an error. */
bool command_parse(const struct command *command, int argc, char **argv, struct operands *operands,
                   int *exit_code);

/* Each prints to standard error, after the command's name, and returns the code to exit with. */
int command_misused(const struct command *command, const char *format, ...) PRINTF_LIKE(2);
int command_failed(const struct command *command, const struct error *error);

/* `exit_code`, or a failure if standard output could not be written. */
int command_finish(const struct command *command, int exit_code);

void command_say(const struct command *command, const char *format, ...) PRINTF_LIKE(2);
struct warnings command_warnings(const struct command *command);

#endif
