/* Catches what the programs write to stdout and stderr, and passes it on a line at a time. */
#ifndef SIM_NATIVE_CONSOLE_H
#define SIM_NATIVE_CONSOLE_H

#include "base/buffer.h"
#include "sim/native/options.h"

enum { CONSOLE_STREAMS = 2 };

/* What a node has written and is not yet printed. */
struct console_text {
    const char *name;
    struct buffer pending[CONSOLE_STREAMS];
};

struct console_stream {
    FILE **standard; /* &stdout or &stderr */
    FILE *real, *capture, *destination;
    struct console *console;
};

struct console {
    struct console_stream streams[CONSOLE_STREAMS];
    struct console_text *text; /* of the node that has entered, or NULL */
    bool has_new_text;
    bool has_failed; /* text was lost for lack of memory */
    struct progress *progress;
};

/* Close it even after a failure. */
bool console_open(struct console *console, const struct sim_options *options);
void console_close(struct console *console);

/* Between these, stdout and stderr are the node's. Leaving shows its whole lines. */
void console_enter(struct console *console, struct console_text *text);
void console_leave(struct console *console);

/* console_leave() and console_enter() in one, which is quicker. */
void console_pass(struct console *console, struct console_text *text);

/* Shows a last line that has no end, and frees the text. */
void console_finish(struct console *console, struct console_text *text);

#endif
