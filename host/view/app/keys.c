#include "host/view/app/keys.h"

#include "host/view/app/playback.h"
#include "host/view/pages/pages.h"
#include "host/view/widgets/prompt.h"
#include "host/view/widgets/time_axis.h"

#include <string.h>

static void dismiss(struct key_press press)
{
    struct screen *screen = press.state;
    if (screen->settings.shows_help)
        screen->settings.shows_help = false;
    else if (screen->timeline.pinned.kind != ITEM_NONE)
        screen->timeline.pinned.kind = ITEM_NONE;
    else if (view_has_marked(press.view))
        press.view->marked = (struct range){0, 0};
    else
        selection_clear(&press.view->selection);
}

static void ask_app(struct key_press press)
{
    struct screen *screen = press.state;
    screen->request.kind = (enum request_kind)press.amount;
}

static void change_scale(struct key_press press)
{
    struct screen *screen = press.state;
    const double scale = screen->settings.scale + press.amount;
    screen->settings.scale = CLAMP(scale, SCREEN_LEAST_SCALE, SCREEN_MOST_SCALE);
}

static void toggle_fullscreen(struct key_press press)
{
    struct screen *screen = press.state;
    screen->settings.is_fullscreen ^= true;
}

static void toggle_help(struct key_press press)
{
    struct screen *screen = press.state;
    screen->settings.shows_help ^= true;
}

static void quit(struct key_press press)
{
    struct screen *screen = press.state;
    screen->settings.wants_to_quit = true;
}

static const struct binding general_keys[] = {
    {"", .help = "General"},
    {"Escape", dismiss, 0, "Close this list; clear the range or the selection"},
    {"Ctrl+O", ask_app, REQUEST_BROWSE, "Open a run"},
    {"Ctrl+Shift+O", ask_app, REQUEST_BROWSE_BESIDE, "Open a run beside this one"},
    {"Ctrl+W", ask_app, REQUEST_CLOSE, "Close the run under the pointer"},
    {"Ctrl+S", ask_app, REQUEST_SAVE_PICTURE, "Save a picture"},
    {"Ctrl+T", ask_app, REQUEST_SWITCH_THEME, "Light or dark"},
    {"Ctrl+M", ask_app, REQUEST_SWITCH_RAMP, "Colour by viridis or cividis"},
    {"Ctrl+-", change_scale, -0.25, "Make everything smaller or larger"},
    {"Ctrl++", change_scale, 0.25, NULL},
    {"Ctrl+=", change_scale, 0.25, NULL},
    {"F11", toggle_fullscreen, 0, "Full screen"},
    {"?", toggle_help, 0, "List the keys"},
    {"Ctrl+Q", quit, 0, "Quit"},
    {0},
};

const struct key_table key_tables[] = {
    {playback_keys, OWNER_VIEW},     {time_axis_keys, OWNER_VIEW}, {graph_keys, OWNER_GRAPH},
    {card_keys, OWNER_CARD},         {filter_keys, OWNER_VIEW},    {network_keys, OWNER_NETWORK},
    {timeline_keys, OWNER_TIMELINE}, {general_keys, OWNER_SCREEN}, {0},
};

bool keys_press(struct screen *screen, const char *key)
{
    struct view *view = &screen->view;
    if (view->prompt.question && strcmp(key, "Ctrl+Q") != 0) {
        prompt_press(view, key);
        return true;
    }
    for (const struct key_table *table = key_tables; table->rows; table++)
        for (const struct binding *row = table->rows; row->key; row++)
            if (row->act && strcmp(row->key, key) == 0) {
                row->act((struct key_press){view, screen_state(screen, table->owner), row->amount});
                return true;
            }
    return false;
}

void keys_type(struct screen *screen, const char *text)
{
    if (screen->view.prompt.question)
        prompt_type(&screen->view, text);
    else
        keys_press(screen, text);
}
