#include "tests/support/test.h"

#include "base/output.h"
#include "base/process.h"

#include <stdio.h>
#include <unistd.h>

static char scratch[] = "/tmp/vpmt test XXXXXX";

int scratch_enter(void **state)
{
    (void)state;
    return mkdtemp(scratch) ? chdir(scratch) : -1;
}

int scratch_leave(void **state)
{
    (void)state;
    run_expecting(0, "rm", "-rf", scratch);
    return chdir("/");
}

void write_text(const char *path, const char *text)
{
    struct error error;
    assert_ok(output_write_file(path, text, strlen(text), &error));
}

/* Tests watch logs that are still growing, which file_read() refuses. */
const char *read_text(const char *path)
{
    static struct buffer content;
    buffer_clear(&content);
    FILE *stream = fopen(path, "rbe");
    if (!stream)
        fail_msg("cannot open %s", path);
    char piece[4096];
    for (size_t size; (size = fread(piece, 1, sizeof piece, stream));)
        buffer_add(&content, piece, size);
    assert_false(ferror(stream));
    fclose(stream);
    return buffer_text(&content);
}

const char *source_path(const char *relative)
{
    static struct buffer path;
    const char *top = getenv("VPMT_SOURCE");
    if (!top)
        fail_msg("VPMT_SOURCE is not set; run the tests with 'make check'");
    buffer_clear(&path);
    buffer_printf(&path, "%s/%s", top, relative);
    return buffer_text(&path);
}

const char *run_list(int exit_code, const char *const *arguments)
{
    static struct buffer output;
    struct error error;
    int actual;
    buffer_clear(&output);
    assert_ok(process_run(arguments, &output, &actual, &error));
    if (actual != exit_code)
        fail_msg("%s exited with %d, not %d:\n%s", arguments[0], actual, exit_code,
                 buffer_text(&output));
    return buffer_text(&output);
}

double json_figure(const char *text, const char *key)
{
    char quoted[64];
    const int length = snprintf(quoted, sizeof quoted, "\"%s\":", key);
    const char *found = strstr(text, quoted);
    assert_non_null(found);
    return strtod(found + length, NULL);
}

const char *place_of(const char *path, const char *text)
{
    static char place[64];
    const char *at = read_text(path), *found = strstr(at, text), *slash = strrchr(path, '/');
    assert_non_null(found);
    int line = 1;
    for (; at < found; at++)
        line += *at == '\n';
    snprintf(place, sizeof place, "%s:%d", slash ? slash + 1 : path, line);
    return place;
}

const char *unwrapped(const char *text)
{
    static struct buffer joined;
    buffer_clear(&joined);
    while (*text) {
        const bool is_wrap = strncmp(text, "\n   ", 4) == 0;
        buffer_add(&joined, is_wrap ? " " : text, 1);
        text += is_wrap ? 1 + strspn(text + 1, " ") : 1;
    }
    return buffer_text(&joined);
}

void keep_warning(void *buffer, const char *text)
{
    buffer_printf(buffer, "%s\n", text);
}

uint64_t test_setting(const char *name, uint64_t fallback)
{
    const char *value = getenv(name);
    return value ? strtoul(value, NULL, 10) : fallback;
}
