#include "host/view/sdl/events.h"

#include "host/view/sdl/watcher.h"

static void on_pointer(struct events *events, struct pointer_event event)
{
    event.at = (struct point){event.at.x * events->units, event.at.y * events->units};
    event.has_control = SDL_GetModState() & KMOD_CTRL;
    event.has_shift = SDL_GetModState() & KMOD_SHIFT;
    app_point(events->app, events->screen, event);
}

static void on_button(struct events *events, const SDL_MouseButtonEvent *button)
{
    on_pointer(events, (struct pointer_event){button->state ? POINTER_PRESS : POINTER_RELEASE,
                                              {button->x, button->y},
                                              .is_other_button = button->button != SDL_BUTTON_LEFT,
                                              .is_double = button->clicks == 2});
}

static void on_wheel(struct events *events, const SDL_MouseWheelEvent *wheel)
{
    int x, y;
    SDL_GetMouseState(&x, &y);
    on_pointer(events, (struct pointer_event){
                           POINTER_WHEEL, {x, y}, .wheel = {wheel->preciseX, wheel->preciseY}});
}

/* W, A, S and D go by their position on the keyboard, whatever its layout. NULL for any other. */
static const char *key_by_position(SDL_Keysym key)
{
    static const struct {
        SDL_Scancode scancode;
        const char *key;
    } positions[] = {
        {SDL_SCANCODE_W, "w"}, {SDL_SCANCODE_A, "a"}, {SDL_SCANCODE_S, "s"}, {SDL_SCANCODE_D, "d"}};
    for (size_t i = 0; i < COUNT_OF(positions); i++)
        if (positions[i].scancode == key.scancode &&
            !(key.mod & (KMOD_CTRL | KMOD_SHIFT | KMOD_ALT)))
            return positions[i].key;
    return NULL;
}

static void paste(struct app *app)
{
    char *text = SDL_GetClipboardText();
    if (text)
        app_paste(app, text);
    SDL_free(text);
}

/* Plain characters are left to arrive as text, which follows the keyboard's layout. */
static void on_key(struct events *events, SDL_Keysym key)
{
    const bool is_character = key.sym > ' ' && key.sym <= '~';
    const bool is_symbol = is_character && (key.sym < 'a' || key.sym > 'z');
    const bool is_modifier =
        key.scancode >= SDL_SCANCODE_LCTRL && key.scancode <= SDL_SCANCODE_RGUI;
    const bool has_control = key.mod & KMOD_CTRL, has_shift = key.mod & KMOD_SHIFT;
    const bool is_prompting = app_view(events->app)->prompt.question;
    const char *positional = is_prompting ? NULL : key_by_position(key);
    events->skips_text = positional || has_control;
    if (positional)
        app_press(events->app, positional);
    else if (is_prompting && has_control && key.sym == 'v')
        paste(events->app);
    else if (!is_modifier && (has_control || !is_character))
        app_press(events->app,
                  phrase("%s%s%s", has_control ? "Ctrl+" : "",
                         has_shift && !is_symbol ? "Shift+" : "", SDL_GetKeyName(key.sym))
                      .text);
}

static void on_drop(struct events *events, char *path)
{
    struct error error; /* the app shows it */
    const bool is_beside = events->dropped > 0 || SDL_GetModState() & KMOD_SHIFT;
    if (events->dropped < APP_MOST_RUNS && app_open(events->app, path, is_beside, &error))
        events->dropped++;
    SDL_free(path);
}

static void on_window(struct events *events, const SDL_WindowEvent *window)
{
    if (window->event == SDL_WINDOWEVENT_LEAVE)
        on_pointer(events, (struct pointer_event){.action = POINTER_LEAVE});
    /* The watcher misses files that another machine wrote. */
    if (window->event == SDL_WINDOWEVENT_FOCUS_GAINED)
        app_refresh(events->app);
}

bool events_handle(struct events *events, const SDL_Event *event)
{
    switch (event->type) {
    case WATCHER_EVENT:
        return app_refresh(events->app);
    case SDL_QUIT:
        app_press(events->app, "Ctrl+Q");
        break;
    case SDL_KEYDOWN:
        on_key(events, event->key.keysym);
        break;
    case SDL_KEYUP:
        events->skips_text = false;
        return false;
    case SDL_TEXTINPUT:
        if (!events->skips_text)
            app_type(events->app, event->text.text);
        break;
    case SDL_MOUSEMOTION:
        on_pointer(events,
                   (struct pointer_event){POINTER_MOVE, .at = {event->motion.x, event->motion.y}});
        break;
    case SDL_MOUSEBUTTONDOWN:
    case SDL_MOUSEBUTTONUP:
        on_button(events, &event->button);
        break;
    case SDL_MOUSEWHEEL:
        on_wheel(events, &event->wheel);
        break;
    case SDL_DROPBEGIN:
    case SDL_DROPCOMPLETE:
        events->dropped = 0;
        break;
    case SDL_DROPFILE:
        on_drop(events, event->drop.file);
        break;
    case SDL_DROPTEXT:
        app_paste(events->app, event->drop.file);
        SDL_free(event->drop.file);
        break;
    case SDL_WINDOWEVENT:
        on_window(events, &event->window);
        break;
    default:
        break;
    }
    return true;
}

static int look_for_quit(void *is_found, SDL_Event *event)
{
    const bool is_key = event->type == SDL_KEYDOWN && event->key.keysym.sym == 'q' &&
                        event->key.keysym.mod & KMOD_CTRL;
    *(bool *)is_found |= is_key || event->type == SDL_QUIT;
    return event->type != SDL_MOUSEMOTION;
}

bool events_ask_to_quit(void)
{
    bool is_found = false;
    SDL_PumpEvents();
    SDL_FilterEvents(look_for_quit, &is_found);
    return is_found;
}
