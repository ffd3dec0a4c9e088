/* header      = "#Paraver (" date "):" end ["_" unit] ":" resources ":" count {":" application}
 * resources   = count ["(" cpus ")"]
 * application = count "(" threads ":" node {"," threads ":" node} ")" ["," communicators]
 */
#include "host/formats/import/paraver/header.h"

#include "base/units.h"
#include "host/formats/import/builder.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static bool take(const char **at, const char *word)
{
    *at += strspn(*at, " \t\r");
    const bool is_there = strncasecmp(*at, word, strlen(word)) == 0;
    *at += is_there ? strlen(word) : 0;
    return is_there;
}

/* One that is too large reads as the largest. */
static bool take_number(const char **at, uint64_t *number)
{
    if (!take(at, "") || !isdigit((unsigned char)**at))
        return false;
    char *end;
    *number = strtoull(*at, &end, 10);
    *at = end;
    return true;
}

static bool skip_brackets(const char **at)
{
    if (!take(at, "("))
        return true;
    *at += strcspn(*at, ")\n");
    return take(at, ")");
}

static bool lacks(const char *at, const char *what, struct error *error)
{
    const int shown = (int)MIN(strcspn(at, "\r\n"), 20);
    if (shown == 0)
        return fail(error, "the header stops before %s; is the file cut short?", what);
    return fail(error, "the header has '%.*s' in place of %s; mend it, or write the trace again",
                shown, at, what);
}

static bool is_within_limit(uint64_t count, uint64_t so_far, struct error *error)
{
    return count <= NET_MAX_NODES - so_far ||
           fail(error, "the header counts over %s threads, which is the limit; cut the trace down",
                format_count(NET_MAX_NODES).text);
}

static bool read_application(struct header *header, const char **at, struct error *error)
{
    uint64_t tasks, threads, unused;
    if (!(take(at, ":") || take(at, ",")) || !take_number(at, &tasks) || !take(at, "("))
        return lacks(*at, "an application, such as :2(1:1,1:1)", error);
    if (!is_within_limit(tasks, header->first_threads.count - 1, error))
        return false;
    for (uint64_t task = 0; task < tasks; task++) {
        if ((task > 0 && !take(at, ",")) || !take_number(at, &threads) || !take(at, ":") ||
            !take_number(at, &unused))
            return lacks(*at, "a task's threads:node", error);
        if (!is_within_limit(threads, header->thread_count, error))
            return false;
        header->thread_count += (uint32_t)threads;
        if (!array_push(&header->first_threads, header->thread_count))
            return fail_memory(error);
    }
    if (!take(at, ")"))
        return lacks(*at, "the ) after an application's last task", error);
    /* Some tools put a comma between applications too. */
    const char *after = *at;
    if (take(&after, ",") && take_number(&after, &unused) && !take(&after, "("))
        *at = after;
    return array_push(&header->first_tasks, (uint32_t)header->first_threads.count - 1) ||
           fail_memory(error);
}

const char *header_after_word(const char *text)
{
    take(&text, "\xEF\xBB\xBF");
    text += strspn(text, " \t\r\n");
    return take(&text, "#") && take(&text, "Paraver") ? text : NULL;
}

bool header_read(struct header *header, const char *line, struct error *error)
{
    const char *at = header_after_word(line);
    uint64_t end, count;
    if (!at)
        return fail(error, "a Paraver trace begins with #Paraver; check that it is the right "
                           "file, and saved as ASCII or UTF-8");
    if (!skip_brackets(&at) || !take(&at, ":") || !take_number(&at, &end))
        return lacks(at, "the (date):end of the run", error);
    header->unit = take(&at, "_ns") ? 1 : take(&at, "_ms") ? NS_PER_MS : NS_PER_US;
    take(&at, "_us");
    if (end > BUILDER_LATEST_TIME / header->unit)
        return fail(error, "the header's end is over 73 years away, which is the limit; mend it");
    header->end = (int64_t)(end * header->unit);
    if (!take(&at, ":") || !take_number(&at, &count) || !skip_brackets(&at))
        return lacks(at, "_ns, _us or _ms, and :nodes(cpus)", error);
    if (!take(&at, ":") || !take_number(&at, &count))
        return lacks(at, "the number of applications", error);
    if (!array_push(&header->first_tasks, 0) || !array_push(&header->first_threads, 0))
        return fail_memory(error);
    bool ok = is_within_limit(count, 0, error);
    for (uint64_t i = 0; ok && i < count; i++)
        ok = read_application(header, &at, error);
    return ok && (take(&at, "\n") || lacks(at, "its end (lines end in LF or CR LF)", error));
}

void header_free(struct header *header)
{
    free(header->first_tasks.items);
    free(header->first_threads.items);
}
