#include "host/view/app/screen.h"

#include "base/names.h"
#include "base/random.h"

#include <stdlib.h>

void share_settings(const struct view *from, struct view *to)
{
    to->theme = from->theme;
    to->scale = from->scale;
    to->graph.page = from->graph.page;
    to->choices = from->choices;
    to->loops = from->loops;
    to->shows_help = from->shows_help;
    to->is_fullscreen = from->is_fullscreen;
    to->timeline.visibility = from->timeline.visibility;
    to->timeline.height = from->timeline.height;
    to->timeline.sorts_by_efficiency = from->timeline.sorts_by_efficiency;
    to->timeline.hides_messages = from->timeline.hides_messages;
    to->wants_to_quit = from->wants_to_quit;
}

void share_time(const struct view *from, struct view *to)
{
    const struct range whole = view_whole_run(to);
    to->is_playing = from->is_playing;
    to->speed = from->speed;
    to->playback = from->playback;
    to->carry = from->carry;
    to->playhead = MIN(from->playhead, whole.to);
    to->range = from->range.to <= whole.to ? from->range : whole;
    to->marked = from->marked.to <= whole.to ? from->marked : (struct range){0, 0};
}

void share_selection(const struct view *from, struct view *to)
{
    const struct run *run = to->replay.run;
    struct names names = {0};
    ARRAY(uint32_t) nodes = {0}; /* by the name's number, less one */
    selection_clear(&to->selection);
    for (uint32_t node = 0; from->selection.count > 0 && node < run->nodes.count; node++)
        if (names_add(&names, run->nodes.items[node].name) > nodes.count &&
            !array_push(&nodes, node))
            break;
    for (size_t i = 0; i < from->selection.count; i++) {
        const char *name = from->replay.run->nodes.items[from->selection.nodes[i]].name;
        const uint32_t number = names_find(&names, name);
        if (number > 0 && number <= nodes.count)
            selection_add(&to->selection, nodes.items[number - 1]);
    }
    names_free(&names);
    free(nodes.items);
}

uint64_t share_selection_hash(const struct view *view)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < view->selection.count; i++) {
        uint64_t state = hash + view->selection.nodes[i];
        hash = random_next(&state);
    }
    return hash;
}
