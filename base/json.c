#include "base/json.h"

#include "base/text.h"

#include <inttypes.h>
#include <math.h>

/* Deeper values share a line, so that a list of nodes has one node a line. */
enum { DEEPEST_ON_OWN_LINE = 2 };

static void write_string(FILE *stream, const char *text)
{
    fputc('"', stream);
    const char *pending = text;
    while (*text) {
        const char *start = text;
        const uint32_t code = text_next(&text);
        const bool is_sign = code == '"' || code == '\\';
        if (!is_sign && code >= 0x20 && (code < 0x7F || code >= 0xA0) && code != TEXT_REPLACEMENT)
            continue;
        fwrite(pending, 1, (size_t)(start - pending), stream);
        pending = text;
        if (is_sign || code == '\n')
            fprintf(stream, "\\%c", is_sign ? (int)code : 'n');
        else
            fprintf(stream, "\\u%04" PRIx32, code);
    }
    fputs(pending, stream);
    fputc('"', stream);
}

static void begin_value(struct json *json, const char *key)
{
    if (json->needs_comma)
        fputs(json->depth > DEEPEST_ON_OWN_LINE ? ", " : ",", json->stream);
    if (json->depth > 0 && json->depth <= DEEPEST_ON_OWN_LINE)
        fprintf(json->stream, "\n%*s", 2 * json->depth, "");
    if (key) {
        write_string(json->stream, key);
        fputs(": ", json->stream);
    }
    json->needs_comma = true;
}

static void begin_group(struct json *json, const char *key, char bracket)
{
    begin_value(json, key);
    fputc(bracket, json->stream);
    json->depth++;
    json->needs_comma = false;
}

static void end_group(struct json *json, char bracket)
{
    json->depth--;
    if (json->needs_comma && json->depth < DEEPEST_ON_OWN_LINE)
        fprintf(json->stream, "\n%*s", 2 * json->depth, "");
    fprintf(json->stream, json->depth == 0 ? "%c\n" : "%c", bracket);
    json->needs_comma = true;
}

void json_begin_object(struct json *json, const char *key)
{
    begin_group(json, key, '{');
}

void json_end_object(struct json *json)
{
    end_group(json, '}');
}

void json_begin_array(struct json *json, const char *key)
{
    begin_group(json, key, '[');
}

void json_end_array(struct json *json)
{
    end_group(json, ']');
}

void json_string(struct json *json, const char *key, const char *value)
{
    begin_value(json, key);
    if (value)
        write_string(json->stream, value);
    else
        fputs("null", json->stream);
}

void json_real(struct json *json, const char *key, double value)
{
    begin_value(json, key);
    if (isfinite(value))
        fprintf(json->stream, "%.12g", value);
    else
        fputs("null", json->stream);
}

void json_integer(struct json *json, const char *key, int64_t value)
{
    begin_value(json, key);
    fprintf(json->stream, "%" PRId64, value);
}

void json_bool(struct json *json, const char *key, bool value)
{
    begin_value(json, key);
    fputs(value ? "true" : "false", json->stream);
}

void json_null(struct json *json, const char *key)
{
    json_string(json, key, NULL);
}
