/* A profile as folded stacks, for flame graphs: "outer;inner 1500", with the time in ns. */
#include "host/formats/export/writer.h"

#include "base/output.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

struct line {
    const char *frames;
    int64_t time;
};

struct folder {
    const struct run *run;
    const struct destination *destination;
    struct names texts; /* line n has the text n + 1 */
    ARRAY(struct line) lines;
    struct buffer next;
};

/* A semicolon would end the frame, and a number after a blank would pass for a count. */
static bool would_break_line(uint32_t code)
{
    return code == ';' || code == ' ' || code == 0xA0 || code == 0x2028 || code == 0x2029 ||
           !text_is_printable(code);
}

static void add_frame(struct buffer *line, const char *name)
{
    buffer_add_text(line, line->size > 0 ? ";" : "");
    buffer_add_text(line, *name ? "" : "_");
    while (*name) {
        const uint32_t code = text_next(&name);
        text_add_code_point(line, would_break_line(code) ? '_' : code);
    }
}

static void add_stack(struct buffer *line, const struct stack_table *stacks, uint32_t stack)
{
    const char *names[STACK_MOST_FRAMES];
    size_t count = 0;
    for_each_frame (frame, stacks, stack)
        names[count++] = frame->function;
    if (count == 0)
        add_frame(line, "other");
    else if (stack_gap(stacks, stack))
        add_frame(line, "[unknown]");
    while (count > 0)
        add_frame(line, names[--count]);
}

static bool add_entry(struct folder *folder, uint32_t node, const struct profile_entry *entry)
{
    const struct run *run = folder->run;
    buffer_clear(&folder->next);
    if (folder->destination->by_node)
        add_frame(&folder->next, run->nodes.items[node].name);
    if (folder->destination->by_task && entry->task != NET_NONE)
        add_frame(&folder->next, run_task_of(run, node, entry->task)->name);
    add_stack(&folder->next, &run->lists.stacks, entry->stack);
    const uint32_t number = folder->next.failed ? 0 : names_add(&folder->texts, folder->next.data);
    if (!number ||
        (number > folder->lines.count &&
         !array_push(&folder->lines, (struct line){names_text(&folder->texts, number), 0})))
        return false;
    struct line *line = &folder->lines.items[number - 1];
    line->time += MIN(entry->time, INT64_MAX - line->time);
    return true;
}

static int by_frames(const void *first, const void *second)
{
    const struct line *a = first, *b = second;
    return strcmp(a->frames, b->frames);
}

static bool fold(struct folder *folder)
{
    const struct profile *profile = &folder->run->profile;
    for (uint32_t node = 0; node < folder->run->nodes.count; node++) {
        const struct node_profile *own = &profile->nodes[node];
        for (size_t i = own->first_entry; i < own->first_entry + own->entry_count; i++)
            if (profile->entries.items[i].time > 0 &&
                !add_entry(folder, node, &profile->entries.items[i]))
                return false;
    }
    array_sort(&folder->lines, by_frames);
    return true;
}

static void warn_of_nodes_left_out(const struct run *run, const struct warnings *warnings)
{
    size_t count = 0;
    for (size_t node = 0; node < run->nodes.count; node++)
        count += !run->profile.nodes[node].period;
    if (count > 0)
        warn(warnings, "left out %zu of %zu nodes, for lack of a profile", count, run->nodes.count);
}

static bool write_folded(const struct trace *trace, const struct destination *destination,
                         struct error *error)
{
    struct folder folder = {trace_run(trace), .destination = destination};
    if (!folder.run->profile.nodes)
        return fail(error, "there is no profile to fold; " PROFILE_REMEDY);
    warn_of_nodes_left_out(folder.run, destination->warnings);
    struct output output;
    const bool ok =
        (fold(&folder) || fail_memory(error)) && output_open(&output, destination->path, error);
    for (size_t i = 0; ok && i < folder.lines.count; i++)
        fprintf(output.stream, "%s %" PRId64 "\n", folder.lines.items[i].frames,
                folder.lines.items[i].time);
    names_free(&folder.texts);
    free(folder.lines.items);
    buffer_free(&folder.next);
    return ok && output_commit(&output, error);
}

const struct writer folded_writer = {"the profile as folded stacks, for flame graphs",
                                     {".folded", ".collapsed"},
                                     .write_files = write_folded};
