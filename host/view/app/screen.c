#include "host/view/app/screen.h"

#include "host/view/widgets/prompt.h"

bool screen_init(struct screen *screen, const struct trace *trace, const char *title,
                 struct error *error)
{
    struct view *view = &screen->view;
    *screen = (struct screen){.card = {view, &screen->network.map, .timeline = &screen->timeline},
                              .settings.scale = 1};
    const bool is_ready =
        view_init(view, trace, title, error) && network_panel_init(&screen->network, view, error) &&
        timeline_init(&screen->timeline, view, error) && card_init(&screen->card, error);
    screen->graph = card_state(&screen->card, &graph_page);
    return is_ready;
}

void screen_free(struct screen *screen)
{
    card_free(&screen->card); /* first, as its jobs may still be reading the view */
    timeline_free(&screen->timeline);
    network_panel_free(&screen->network);
    view_free(&screen->view);
}

void *screen_state(struct screen *screen, enum owner owner)
{
    void *const states[] = {
        [OWNER_VIEW] = &screen->view,       [OWNER_SCREEN] = screen,
        [OWNER_NETWORK] = &screen->network, [OWNER_TIMELINE] = &screen->timeline,
        [OWNER_CARD] = &screen->card,       [OWNER_GRAPH] = screen->graph,
    };
    return states[owner];
}

void screen_copy_settings(const struct screen *from, struct screen *to)
{
    to->settings = from->settings;
    to->timeline.settings = from->timeline.settings;
    to->view.theme = from->view.theme;
    to->view.page = from->view.page;
    to->view.options = from->view.options;
    to->view.playback.loops = from->view.playback.loops;
}

void screen_copy_for_reload(const struct screen *from, struct screen *to)
{
    to->graph->counter = from->graph->counter;
    if (map_is_alike(&from->network.map, &to->network.map)) {
        to->network.zoom = from->network.zoom;
        to->network.box = from->network.box;
        to->view.reveals_selection = from->view.reveals_selection;
    }
    if (from->view.prompt.question)
        prompt_open(&to->view, from->view.prompt.question, from->view.prompt.text.text);
}
