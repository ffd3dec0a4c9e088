#include "sim/transputer/host/iserver.h"

#include "base/file.h"
#include "base/units.h"
#include "sim/transputer/host/streams.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { STATUS_SUCCESS = 999999999, MOST_MISSED_KEYS = 100 };

/* Version 1.4, on a Sun-4 with SunOS and a B008: tools then take "-" options and "/" in paths. */
static const uint8_t identity[] = {14, 6, 4, 2};

struct iserver {
    struct iserver_options options;
    struct streams streams;
    struct buffer arguments;
    struct names withheld; /* variables that have had their warning */
    int64_t start_date;
    enum iserver_state state;
    int32_t status;
    unsigned missed_keys;
    bool has_refused_command;
};

static bool allow_all(struct folders *folders, struct iserver_words paths, bool is_writable,
                      struct error *error)
{
    for (size_t i = 0; i < paths.count; i++)
        if (!folders_allow(folders, paths.items[i], is_writable, error))
            return false;
    return true;
}

static bool join_arguments(struct iserver_words words, struct buffer *line, struct error *error)
{
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i];
        const char *quote = !*word || strpbrk(word, " \t") ? "\"" : "";
        buffer_printf(line, "%s%s%s%s", i ? " " : "", quote, word, quote);
    }
    if (line->size > PACKET_MOST_TEXT)
        return fail(error, "the program's arguments take %zu bytes; shorten them to %d", line->size,
                    PACKET_MOST_TEXT);
    return !line->failed || fail_memory(error);
}

static bool find_start_date(int64_t *date, struct error *error)
{
    const char *fixed = getenv("SOURCE_DATE_EPOCH");
    *date = time(NULL);
    if (fixed && *fixed &&
        !(parse_integer(fixed, date, error) && *date >= 0 && *date <= UINT32_MAX))
        return fail(error, "SOURCE_DATE_EPOCH is '%s'; give seconds since 1970, within 32 bits",
                    fixed);
    return true;
}

struct iserver *iserver_create(const struct iserver_options *options, struct error *error)
{
    struct iserver *server = calloc(1, sizeof *server);
    if (!server) {
        (void)fail_memory(error);
        return NULL;
    }
    server->options = *options;
    struct streams *streams = &server->streams;
    streams->folders.warnings = options->warnings;
    streams->keyboard =
        (struct keyboard){.file = options->input, .interrupted = options->interrupted};
    streams->items[STREAM_OUTPUT].file = options->output;
    streams->items[STREAM_MESSAGES].file = options->messages;
    if (allow_all(&streams->folders, options->folders, true, error) &&
        allow_all(&streams->folders, options->read_folders, false, error) &&
        join_arguments(options->arguments, &server->arguments, error) &&
        find_start_date(&server->start_date, error))
        return server;
    iserver_free(server);
    return NULL;
}

void iserver_free(struct iserver *server)
{
    if (!server)
        return;
    streams_free(&server->streams);
    buffer_free(&server->arguments);
    names_free(&server->withheld);
    free(server);
}

static bool give_key(struct iserver *server, bool waits, struct buffer *reply)
{
    const int key = keyboard_key(&server->streams.keyboard, waits);
    if (key == EOF) {
        if (waits && ++server->missed_keys == MOST_MISSED_KEYS)
            server->state = ISERVER_OUT_OF_KEYS;
        return false;
    }
    server->missed_keys = 0;
    packet_add(reply, (uint32_t)key, 1);
    return true;
}

static bool is_first_withholding(struct iserver *server, const char *name)
{
    return !names_find(&server->withheld, name) && names_add(&server->withheld, name);
}

/* The last --env argument for that name; NULL if there is none. */
static const char *find_variable(struct iserver_words variables, const char *name)
{
    for (size_t i = variables.count; i-- > 0;) {
        const char *word = variables.items[i];
        if (strcspn(word, "=") == strlen(name) && strncmp(word, name, strlen(name)) == 0)
            return word;
    }
    return NULL;
}

static bool give_variable(struct iserver *server, struct packet *request, struct buffer *reply)
{
    const struct iserver_options *options = &server->options;
    const struct packet_name name = packet_take_name(request);
    if (request->is_bad)
        return false;
    const char *word = find_variable(options->variables, name.text), *value = NULL;
    if (word)
        value = strchr(word, '=') ? strchr(word, '=') + 1 : getenv(word);
    char board[24];
    snprintf(board, sizeof board, "#%" PRIX64, (uint64_t)options->board_bytes);
    if (!value && strcmp(name.text, "IBOARDSIZE") == 0)
        value = board;
    if (value && strlen(value) <= PACKET_MOST_TEXT) {
        packet_add_slice(reply, value, strlen(value));
        return true;
    }
    if (value && is_first_withholding(server, name.text))
        warn(options->warnings, "the program cannot be given %s; shorten it to %d bytes", name.text,
             PACKET_MOST_TEXT);
    else if (!word && getenv(name.text) && is_first_withholding(server, name.text))
        warn(options->warnings, "the program may not read the variable %s; --env %s allows it",
             name.text, name.text);
    return false;
}

static void give_time(const struct iserver *server, int64_t now_ns, struct buffer *reply)
{
    const time_t utc = (time_t)(server->start_date + now_ns / NS_PER_S);
    struct tm local = {0};
    localtime_r(&utc, &local);
    packet_add(reply, (uint32_t)(utc + local.tm_gmtoff), 4);
    packet_add(reply, (uint32_t)utc, 4);
}

static void refuse_command(struct iserver *server, struct packet *request)
{
    const struct packet_name command = packet_take_name(request);
    if (request->is_bad || server->has_refused_command)
        return;
    server->has_refused_command = true;
    warn(server->options.warnings, "the program may not run host commands, such as: %s",
         command.text);
}

/* The whole line begins with the server's own name and options, as far as there is room. */
static void give_command_line(const struct iserver *server, bool is_whole, struct buffer *reply)
{
    const char *arguments = buffer_text(&server->arguments);
    char line[PACKET_MOST_TEXT + 1];
    if (!is_whole ||
        snprintf(line, sizeof line, "iserver -sb %s%s%s", path_name(server->options.boot_path),
                 *arguments ? " " : "", arguments) > PACKET_MOST_TEXT)
        snprintf(line, sizeof line, "%s", arguments);
    packet_add_slice(reply, line, strlen(line));
}

static enum packet_result carry_out(struct iserver *server, struct packet *request, int64_t now_ns,
                                    struct buffer *reply)
{
    const enum packet_tag tag = packet_take(request, 1);
    switch (tag) {
    case SP_GETKEY:
    case SP_POLLKEY:
        return packet_result(give_key(server, tag == SP_GETKEY, reply));
    case SP_GETENV:
        return packet_result(give_variable(server, request, reply));
    case SP_TIME:
        give_time(server, now_ns, reply);
        return SP_OK;
    case SP_SYSTEM:
        refuse_command(server, request);
        return SP_FAILED;
    case SP_EXIT:
        server->status = (int32_t)packet_take(request, 4);
        if (!request->is_bad)
            server->state = ISERVER_EXITED;
        return packet_result(!request->is_bad);
    case SP_COMMAND:
        give_command_line(server, packet_take(request, 1), reply);
        return SP_OK;
    case SP_CORE: /* there is none, since we reset the root rather than analyse it */
        return SP_FAILED;
    case SP_VERSION:
        buffer_add(reply, identity, sizeof identity);
        return SP_OK;
    default:
        return streams_answer(&server->streams, tag, request, reply);
    }
}

enum iserver_state iserver_answer(struct iserver *server, const uint8_t *request, size_t size,
                                  int64_t now_ns, struct buffer *reply)
{
    buffer_clear(reply);
    packet_add(reply, 0, 3);
    const enum packet_result result =
        carry_out(server, &(struct packet){.bytes = request, .size = size}, now_ns, reply);
    while (!reply->failed && (reply->size < 2 + PACKET_LEAST_BYTES || reply->size % 2))
        packet_add(reply, 0, 1);
    if (!reply->failed) {
        const size_t count = reply->size - 2;
        memcpy(reply->data, (uint8_t[]){(uint8_t)count, (uint8_t)(count >> 8), (uint8_t)result}, 3);
    }
    return server->state;
}

int32_t iserver_failure(const struct iserver *server)
{
    return server->status == STATUS_SUCCESS ? 0 : server->status;
}

bool iserver_check(const struct iserver *server, struct error *error)
{
    if (server->state == ISERVER_OUT_OF_KEYS)
        return fail(error, "the program keeps asking for a key, but its input has ended; "
                           "give it more, or run it from a terminal");
    if (server->status == ISERVER_FAILURE)
        return fail(error, "the program says that it failed");
    return iserver_failure(server) == 0 ||
           fail(error, "the program exited with status %" PRId32, server->status);
}
