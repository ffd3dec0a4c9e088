#include "netdesc/language/flags.h"

#include "base/array.h"
#include "base/file.h"
#include "base/text.h"

#include <string.h>

/* The length of the option that starts the flag, if a path follows it; or 0. */
static size_t path_option_length(const char *flag)
{
    static const char *const options[] = {"-I",       "-L",       "-iquote",   "-isystem",
                                          "-include", "-imacros", "-idirafter"};
    for (size_t i = 0; i < COUNT_OF(options); i++)
        if (text_starts_with(flag, options[i]))
            return strlen(options[i]);
    return 0;
}

static const char *last_flag(const struct buffer *flags)
{
    if (flags->size == 0)
        return "";
    const char *before = memrchr(flags->data, '\0', flags->size - 1);
    return before ? before + 1 : flags->data;
}

static bool awaits_path(const struct buffer *flags)
{
    const char *last = last_flag(flags);
    return *last && !last[path_option_length(last)];
}

void flags_add(struct buffer *flags, const char *flag, const char *file, bool *has_moved)
{
    const size_t option = path_option_length(flag);
    const size_t folder = (size_t)(path_name(file) - file);
    const bool holds_path = option > 0 || awaits_path(flags);
    buffer_add(flags, flag, option);
    if (holds_path && folder > 0 && flag[option] && flag[option] != '/') {
        buffer_add_text(flags, path_guard(file));
        buffer_add(flags, file, folder);
        *has_moved = true;
    }
    buffer_add(flags, flag + option, strlen(flag + option) + 1);
}

/* The bytes of the blank at `text`, or 0. No-break and full-width spaces count, since quoted text
 * keeps them. */
static size_t blank_at(const char *text)
{
    const char *after = text;
    const uint32_t code = text_next(&after);
    return code == ' ' || code == '\t' || code == 0xA0 || code == 0x3000 ? (size_t)(after - text)
                                                                         : 0;
}

static bool needs_quotes(const char *flag)
{
    while (*flag && *flag != '\'' && !blank_at(flag))
        flag++;
    return *flag;
}

/* Blanks separate the arguments, except between single quotes, where '' stands for one. */
static bool split(const char *text, const char *file, struct buffer *flags, bool *has_moved)
{
    struct buffer flag = {0};
    bool is_quoted = false;
    for (; *text; text += blank_at(text)) {
        buffer_clear(&flag);
        for (; *text && (is_quoted || !blank_at(text)); text++) {
            if (*text != '\'')
                buffer_add(&flag, text, 1);
            else if (is_quoted && text[1] == '\'')
                buffer_add(&flag, text++, 1);
            else
                is_quoted = !is_quoted;
        }
        if (flag.size > 0)
            flags_add(flags, flag.data, file, has_moved);
    }
    flags->failed |= flag.failed;
    buffer_free(&flag);
    return !is_quoted;
}

/* A comma belongs to the flag in -fsanitize=a,b and in -Wl,-z. */
static bool read_bare(struct scanner *scanner, struct buffer *flag)
{
    const char *start = scanner->at;
    const bool keeps_commas = strncmp(start, "-W", 2) == 0 && start[2] && start[3] == ',';
    for (;;) {
        const char *at = scanner->at;
        if (scan_is_quote(*at)) {
            if (!scan_quoted(scanner, flag))
                return false;
        } else if (!scan_ends_text(at) ||
                   (*at == ',' && !scan_ends_text(at + 1) && (keeps_commas || at[1] != '-'))) {
            buffer_add(flag, scanner->at++, 1);
        } else {
            return at > start || scan_expected(scanner, "compiler flags, as in \"-O2 -Ilib\"");
        }
    }
}

static bool read_part(struct scanner *scanner, const char *file, struct buffer *flags,
                      bool *has_moved)
{
    struct buffer part = {0};
    const char *start = scan_blanks(scanner);
    const bool is_quoted = scan_is_quote(*start);
    bool ok = is_quoted ? scan_quoted(scanner, &part) : read_bare(scanner, &part);
    if (ok && (!is_quoted || awaits_path(flags)))
        flags_add(flags, buffer_text(&part), file, has_moved);
    else if (ok && !split(buffer_text(&part), file, flags, has_moved))
        ok = scan_fail(scanner, start, "a ' in these flags is never closed; add another");
    ok = ok && (!(part.failed || flags->failed) || fail_memory(scanner->error));
    buffer_free(&part);
    return ok;
}

bool flags_read(struct scanner *scanner, const char *file, struct buffer *flags, bool *has_moved)
{
    const char *end;
    do {
        if (!read_part(scanner, file, flags, has_moved))
            return false;
        end = scanner->at;
    } while (scan_sign(scanner, ",") || *scanner->at == '-' || awaits_path(flags));
    scanner->at = end;
    return true;
}

void flags_write(struct buffer *text, const struct buffer *flags)
{
    struct buffer line = {0};
    for (size_t i = 0; i < flags->size; i += strlen(flags->data + i) + 1) {
        const char *flag = flags->data + i, *quote = needs_quotes(flag) ? "'" : "";
        buffer_printf(&line, "%s%s", i > 0 ? " " : "", quote);
        for (; *flag; flag++)
            buffer_add(&line, *flag == '\'' ? "''" : flag, *flag == '\'' ? 2 : 1);
        buffer_add_text(&line, quote);
    }
    scan_add_quoted(text, buffer_text(&line));
    text->failed |= line.failed || flags->failed;
    buffer_free(&line);
}
