#include "sim/native/notes.h"

#include "base/file.h"
#include "base/units.h"
#include "sim/native/costs.h"

#define MOST_NAMED 24U

static const char process_wide[] =
    "setlocale uselocale setenv putenv unsetenv clearenv chdir umask "
    "freopen lcong48 signal sigaction alarm ualarm setitimer "
    "timer_create timerfd_create pthread_create thrd_create fork";

/* Lists the names that are among those in `only`, or all if that is NULL. */
static void list_names(struct buffer *notes, const char *opening, const struct names *names,
                       const char *only, const char *ending)
{
    int64_t count = 0;
    for (uint32_t i = 1; *names_text(names, i); i++)
        if ((!only || name_is_among(names_text(names, i), only)) && count++ < MOST_NAMED)
            buffer_printf(notes, "%s%s", count == 1 ? opening : ", ", names_text(names, i));
    if (count > MOST_NAMED)
        buffer_printf(notes, " and %s more", format_count(count - MOST_NAMED).text);
    if (count > 0)
        buffer_printf(notes, ". %s\n", ending);
}

void notes_on_calls(struct buffer *notes, const struct names *called)
{
    list_names(notes,
               "These library calls could not be costed, and took no simulated time: ", called,
               NULL, "If their work matters, add vpmt_work() for it.");
    list_names(notes, "These calls act on the whole simulator, and not on one node: ", called,
               process_wide, "The run may differ from one on real nodes.");
}

void notes_on_uncounted(struct buffer *notes, const char *source, const struct names *functions)
{
    char opening[512];
    snprintf(opening, sizeof opening,
             "These functions, linked with %s, have no block counting, so any calls of them could "
             "not be costed and took no simulated time: ",
             path_name(source));
    list_names(notes, opening, functions, NULL, "Add their sources to program=.");
}

/* How many nodes a note is about, and the first of them. */
struct tally {
    uint32_t id;
    int64_t count;
};

static void add_to(struct tally *tally, uint32_t id, bool is_true)
{
    if (is_true && tally->count++ == 0)
        tally->id = id;
}

static void name_nodes(struct buffer *notes, const struct net *net, struct tally tally)
{
    buffer_printf(notes, "On %s", net->nodes.items[tally.id].name);
    if (tally.count > 1)
        buffer_printf(notes, " (and %s more)", format_count(tally.count - 1).text);
}

static void say_memory(struct buffer *notes, const struct net *net, uint32_t id)
{
    buffer_printf(notes, "%s of memory=", format_size(net_settings_of(net, id)->memory).text);
    if (net_reserve(net, id) > 0)
        buffer_printf(notes, ", less the monitor's %s,", format_size(net_reserve(net, id)).text);
}

void notes_on_nodes(struct buffer *notes, const struct net *net, const struct node *nodes)
{
    struct tally too_large = {0}, refused = {0}, wants_atexit = {0};
    for (uint32_t id = 0; id < net->nodes.count; id++) {
        const int64_t room = node_heap_room(net, id, nodes[id].instance.program);
        add_to(&too_large, id, room < 0);
        add_to(&refused, id, room >= 0 && room < NET_MAX_MEMORY && nodes[id].heap.has_refused);
        add_to(&wants_atexit, id,
               nodes[id].exit_functions && nodes[id].runtime.status == VPMT_FINISHED);
    }
    if (too_large.count) {
        const size_t size = nodes[too_large.id].instance.program->globals_size;
        name_nodes(notes, net, too_large);
        buffer_add_text(notes, ", ");
        say_memory(notes, net, too_large.id);
        buffer_printf(notes,
                      " cannot hold the program's %s of globals and statics. It ran, but with no "
                      "heap, and would not fit a real node; raise memory=.\n",
                      format_size((int64_t)size).text);
    }
    if (refused.count) {
        name_nodes(notes, net, refused);
        buffer_add_text(notes, ", an allocation failed: ");
        say_memory(notes, net, refused.id);
        buffer_printf(notes, " leaves a heap of %s beside the program's globals.\n",
                      format_size((int64_t)nodes[refused.id].heap.limit).text);
    }
    if (wants_atexit.count) {
        name_nodes(notes, net, wants_atexit);
        buffer_add_text(notes, ", what was given to atexit() did not run, as another process "
                               "outlived vpmt_main; have the last process call exit(0).\n");
    }
}
