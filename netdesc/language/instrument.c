/* Adds or changes the monitor line, and mends relative paths if the copy goes to another folder.
 * The edits follow the text and not the loaded net, so that they also reach lines that no loop runs
 * with today's -D. */
#include "base/file.h"
#include "base/text.h"
#include "netdesc/format.h"
#include "netdesc/language/flags.h"
#include "netdesc/language/reader.h"
#include "netdesc/language/write.h"

#include <stdlib.h>
#include <string.h>

struct rewrite {
    struct reader *reader;
    struct source_editor *editor;
    struct net_monitor old;
    const char *way_back; /* from the copy's folder to the original's: "../app/", or empty */
    struct buffer text;
};

static void replace_up_to_here(struct rewrite *rewrite, const char *from)
{
    source_replace(rewrite->editor, from, rewrite->reader->scanner.at, buffer_text(&rewrite->text));
    rewrite->editor->copy.failed |= rewrite->text.failed;
    buffer_clear(&rewrite->text);
}

/* An included file that is not beside the original was found through -I, and will be again. */
static bool move_path(struct rewrite *rewrite, bool is_include)
{
    struct scanner *scanner = &rewrite->reader->scanner;
    struct buffer *typed = &rewrite->reader->text;
    const char *start = scan_blanks(scanner);
    buffer_clear(typed);
    if (!scan_text(scanner, "a path", typed))
        return false;
    char *old = path_beside(scanner->source->path, typed->data);
    char *moved = path_beside(rewrite->way_back, typed->data);
    char *found = old && is_include ? any_case_path(old) : NULL;
    const bool ok = (old && moved) || fail_memory(scanner->error);
    if (ok && *typed->data != '/' && (found || !is_include)) {
        scan_add_text(&rewrite->text, moved);
        replace_up_to_here(rewrite, start);
    }
    free(old);
    free(moved);
    free(found);
    return ok;
}

static bool move_programs(struct rewrite *rewrite)
{
    do
        if (!move_path(rewrite, false))
            return false;
    while (scan_sign(&rewrite->reader->scanner, ","));
    return true;
}

static bool move_flags(struct rewrite *rewrite)
{
    struct reader *reader = rewrite->reader;
    const char *start = scan_blanks(&reader->scanner);
    bool has_moved = false;
    buffer_clear(&reader->text);
    if (!flags_read(&reader->scanner, rewrite->way_back, &reader->text, &has_moved))
        return false;
    if (has_moved) {
        flags_write(&rewrite->text, &reader->text);
        replace_up_to_here(rewrite, start);
    }
    return true;
}

/* Passes one word, one quoted text or one sign, and moves the paths that it introduces. */
static bool move_next(struct rewrite *rewrite, bool may_include)
{
    struct scanner *scanner = &rewrite->reader->scanner;
    const char *start = scanner->at;
    if (scan_is_quote(*start))
        return scan_quoted(scanner, &rewrite->reader->text);
    if (scan_keyword(scanner, "program"))
        return !scan_sign(scanner, "=") || move_programs(rewrite);
    if (scan_keyword(scanner, "cflags"))
        return !scan_sign(scanner, "=") || move_flags(rewrite);
    if (may_include && scan_keyword(scanner, "include"))
        return scan_is_at_end(scanner) || move_path(rewrite, true);
    for (scanner->at++; scan_is_letter(*start) && scan_is_letter(*scanner->at);)
        scanner->at++;
    return true;
}

static bool is_about_nodes(struct scanner scanner)
{
    return scan_keyword(&scanner, "node") || scan_keyword(&scanner, "set") ||
           scan_keyword(&scanner, "link") || scan_keyword(&scanner, "host");
}

static bool move_statement(struct rewrite *rewrite)
{
    struct scanner *scanner = &rewrite->reader->scanner;
    bool may_include = true;
    while (!scan_is_at_end(scanner)) {
        may_include &= !is_about_nodes(*scanner);
        if (scan_keyword(scanner, "let") && scan_word(scanner, &(struct word){0}))
            continue;
        if (!scan_is_at_end(scanner) && !move_next(rewrite, may_include))
            return false;
    }
    return true;
}

enum monitor_key { RESERVE, MODE, EVENTS, PROFILE, MONITOR_KEYS };

static const char *const key_names[] = {"reserve", "mode", "events", "profile"};

static bool is_set(const struct net_monitor *monitor, enum monitor_key key)
{
    return key == MODE     ? monitor->stops_when_full
           : key == EVENTS ? monitor->logs_events
                           : monitor->profiles;
}

static bool differs(const struct rewrite *rewrite, enum monitor_key key)
{
    const struct net_monitor *old = &rewrite->old, *wanted = &rewrite->reader->net->monitor;
    return key == RESERVE ? old->reserve != wanted->reserve
                          : is_set(old, key) != is_set(wanted, key);
}

static void add_value(struct rewrite *rewrite, enum monitor_key key)
{
    const struct net_monitor *wanted = &rewrite->reader->net->monitor;
    if (key == RESERVE)
        buffer_add_text(&rewrite->text, language_amount(wanted->reserve, 1024).text);
    else if (key == MODE)
        buffer_add_text(&rewrite->text, wanted->stops_when_full ? "stop" : "ring");
    else
        buffer_add_text(&rewrite->text, is_set(wanted, key) ? "on" : "off");
}

static void add_key(struct rewrite *rewrite, enum monitor_key key)
{
    buffer_printf(&rewrite->text, " %s=", key_names[key]);
    add_value(rewrite, key);
}

static bool change_monitor_line(struct rewrite *rewrite)
{
    struct reader *reader = rewrite->reader;
    struct scanner *scanner = &reader->scanner;
    bool is_there[MONITOR_KEYS + 1] = {false};
    const char *end = scanner->at;
    for (; !scan_is_at_end(scanner); end = scanner->at) {
        enum monitor_key key = RESERVE;
        while (key < MONITOR_KEYS && !scan_keyword(scanner, key_names[key]))
            key++;
        if (key == MONITOR_KEYS)
            scan_word(scanner, &(struct word){0});
        scan_sign(scanner, "=");
        const char *start = scan_blanks(scanner);
        if (!(key == RESERVE ? reader_value(reader, VALUE_SIZE, &(struct value){0})
                             : scan_text(scanner, "a value", &reader->text)))
            return false;
        is_there[key] = true;
        if (key < MONITOR_KEYS && differs(rewrite, key)) {
            add_value(rewrite, key);
            replace_up_to_here(rewrite, start);
        }
    }
    for (enum monitor_key key = RESERVE; key < MONITOR_KEYS; key++)
        if (!is_there[key] && differs(rewrite, key))
            add_key(rewrite, key);
    scanner->at = end;
    replace_up_to_here(rewrite, end);
    return true;
}

static bool ends_continued(const struct source *source)
{
    const char *end = source->text + source->size;
    const char *line_end = memrchr(source->text, '\n', source->size - 1);
    const char *last_line = line_end ? line_end + 1 : source->text;
    struct scanner statement = {.at = last_line};
    scan_skip_statement(&statement); /* a backslash in a comment may be half a character */
    for (const char *at = last_line; statement.at == end && (at = strchr(at, '\\')); at++)
        if (scan_blanks(&(struct scanner){.at = at}) == end)
            return true;
    return false;
}

/* A last line that ends in a backslash needs an empty one after it, or it would take in ours. */
static void add_monitor_line(struct rewrite *rewrite)
{
    struct scanner *scanner = &rewrite->reader->scanner;
    const char *end = scanner->source->text + scanner->source->size;
    buffer_add_text(&rewrite->text, end[-1] == '\n' ? "" : "\n");
    if (ends_continued(scanner->source))
        buffer_add_text(&rewrite->text, "\n");
    buffer_add_text(&rewrite->text, "monitor");
    add_key(rewrite, RESERVE);
    add_key(rewrite, MODE);
    for (enum monitor_key key = EVENTS; key < MONITOR_KEYS; key++)
        if (differs(rewrite, key))
            add_key(rewrite, key);
    buffer_add_text(&rewrite->text, "\n");
    scanner->at = end;
    replace_up_to_here(rewrite, end);
}

static bool edit(struct rewrite *rewrite)
{
    struct scanner *scanner = &rewrite->reader->scanner;
    const struct source *source = rewrite->editor->source;
    const struct source_position *line = &rewrite->reader->monitor_line;
    bool is_monitor_met = false;
    scanner->at = source->text;
    do {
        const bool is_monitor = scan_keyword(scanner, "monitor");
        is_monitor_met |= is_monitor;
        if (is_monitor ? !change_monitor_line(rewrite)
                       : *rewrite->way_back && !move_statement(rewrite))
            return false;
        scan_skip_statement(scanner);
    } while (scan_next_line(scanner));
    if (!line->source)
        add_monitor_line(rewrite);
    else if (!is_monitor_met && (differs(rewrite, RESERVE) || differs(rewrite, MODE) ||
                                 differs(rewrite, EVENTS) || differs(rewrite, PROFILE)))
        return source_fail(line->source, line->at, scanner->error,
                           "this monitor line is in an included file or a loop; change it there");
    return true;
}

static bool check_output(const struct reader *reader, const char *output, struct error *error)
{
    return includes_check_output(&reader->includes, reader->top->path, output, error) &&
           (!net_has_program(reader->net, output) ||
            fail(error, "%s is a node's program, and would be lost; choose another output",
                 output));
}

static void apply_request(struct net_monitor *monitor, const struct net_request *request)
{
    monitor->is_on = true;
    if (request->reserve >= 0)
        monitor->reserve = request->reserve;
    if (request->stops_when_full != NET_AS_IT_IS)
        monitor->stops_when_full = request->stops_when_full == NET_ON;
    if (request->logs_events != NET_AS_IT_IS)
        monitor->logs_events = request->logs_events == NET_ON;
    if (request->profiles != NET_AS_IT_IS)
        monitor->profiles = request->profiles == NET_ON;
}

bool language_instrument(struct net *net, struct source_editor *editor, const char *output,
                         const struct net_request *request, const struct net_options *options,
                         struct error *error)
{
    const char *input = editor->source->path;
    const bool stays = strcmp(output, "-") == 0 || file_is_same(input, output);
    struct reader reader;
    struct buffer way_back = {0};
    bool ok = reader_run(&reader, net, editor->source, options, error) &&
              (stays || path_between(output, input, &way_back, error));
    if (ok && text_find_malformed(buffer_text(&way_back), way_back.size))
        ok = fail(error,
                  "the copy would name its programs through %s, which is not UTF-8; rename that "
                  "folder, or "
                  "put the copy beside the original",
                  way_back.data);
    struct rewrite rewrite = {&reader, editor, net->monitor, buffer_text(&way_back), {0}};
    apply_request(&net->monitor, request);
    ok = ok && net_check_reserve_size(net->monitor.reserve, error) &&
         reader_check_reserves(&reader) && check_output(&reader, output, error) && edit(&rewrite);
    buffer_free(&rewrite.text);
    buffer_free(&way_back);
    reader_free(&reader);
    return ok;
}
