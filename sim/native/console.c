#include "sim/native/console.h"

#include "base/array.h"
#include "base/text.h"

#include <errno.h>
#include <stdio_ext.h>
#include <string.h>

#define LONGEST_LINE 65536U

static ssize_t capture_text(void *cookie, const char *text, size_t size)
{
    struct console_stream *stream = cookie;
    struct console *console = stream->console;
    if (stream->destination && console->text) {
        struct buffer *pending = &console->text->pending[stream - console->streams];
        buffer_add(pending, text, size);
        console->has_failed |= pending->failed;
        console->has_new_text = true;
    }
    return (ssize_t)size;
}

static bool open_stream(struct console *console, int index, FILE **standard, FILE *destination)
{
    struct console_stream *stream = &console->streams[index];
    *stream = (struct console_stream){
        .standard = standard, .destination = destination, .console = console};
    stream->capture = fopencookie(stream, "w", (cookie_io_functions_t){.write = capture_text});
    return stream->capture;
}

bool console_open(struct console *console, const struct sim_options *options)
{
    console->progress = options->progress;
    return open_stream(console, 0, &stdout, options->output) &&
           open_stream(console, 1, &stderr, options->messages);
}

void console_close(struct console *console)
{
    for (int i = 0; i < CONSOLE_STREAMS; i++)
        if (console->streams[i].capture)
            fclose(console->streams[i].capture);
}

/* Prints the whole lines. An unfinished one is printed only if it is the last, or too long. */
static void show(const struct console *console, FILE *destination, const char *name,
                 struct buffer *pending, bool is_last)
{
    size_t start = 0;
    while (start < pending->size) {
        char *line = pending->data + start, *end = memchr(line, '\n', pending->size - start);
        if (!end && !is_last && pending->size - start < LONGEST_LINE)
            break;
        end = end ? end : pending->data + pending->size;
        start = MIN((size_t)(end + 1 - pending->data), pending->size);
        end[end > line && end[-1] == '\r' ? -1 : 0] = '\0';
        progress_end(console->progress);
        text_print(destination, name);
        fputs(": ", destination);
        text_print_lines(destination, line);
        fputc('\n', destination);
    }
    if (start > 0) {
        pending->size -= start;
        memmove(pending->data, pending->data + start, pending->size);
        pending->data[pending->size] = '\0';
    }
}

void console_enter(struct console *console, struct console_text *text)
{
    console->text = text;
    for (int i = 0; i < CONSOLE_STREAMS; i++) {
        struct console_stream *stream = &console->streams[i];
        stream->real = *stream->standard;
        *stream->standard = stream->capture;
    }
}

void console_leave(struct console *console)
{
    struct console_text *text = console->text;
    for (int i = 0; i < CONSOLE_STREAMS; i++)
        *console->streams[i].standard = console->streams[i].real;
    for (int i = 0; i < CONSOLE_STREAMS; i++) {
        struct console_stream *stream = &console->streams[i];
        if (__fpending(stream->capture))
            fflush(stream->capture);
        if (console->has_new_text)
            show(console, stream->destination, text->name, &text->pending[i], false);
    }
    console->has_new_text = false;
    console->text = NULL;
}

void console_pass(struct console *console, struct console_text *text)
{
    if (console->has_new_text || __fpending(console->streams[0].capture) ||
        __fpending(console->streams[1].capture)) {
        const int nodes_errno = errno;
        console_leave(console);
        console_enter(console, text);
        errno = nodes_errno;
    }
    console->text = text;
}

void console_finish(struct console *console, struct console_text *text)
{
    for (int i = 0; i < CONSOLE_STREAMS; i++) {
        show(console, console->streams[i].destination, text->name, &text->pending[i], true);
        buffer_free(&text->pending[i]);
    }
}
