#include "host/view/widgets/button.h"

#include "host/view/app/keys.h"

#include <string.h>

double buttons_width(const struct button *buttons)
{
    double width = 0;
    for (; buttons->width > 0; buttons++)
        width += buttons->width;
    return width;
}

static struct box buttons_box(const struct button *buttons, struct box box, size_t index)
{
    for (size_t i = 0; i < index; i++)
        box_cut_left(&box, buttons[i].width);
    return box_inset(box_cut_left(&box, buttons[index].width), 2, 0);
}

static void add_tooltip(struct view *view, const struct button *button)
{
    const char *help = NULL;
    for (const struct binding *binding = key_bindings; binding->key; binding++) {
        help = binding->help ? binding->help : help;
        if (strcmp(binding->key, button->key) == 0) {
            tooltip_add(&view->tooltip, button->tip ? button->tip : help, "");
            break;
        }
    }
    tooltip_add(&view->tooltip, "Key", button->key);
}

void buttons_draw(struct view *view, struct canvas *canvas, const struct button *buttons,
                  struct box box)
{
    const struct theme *theme = view->theme;
    for (size_t i = 0; buttons[i].width > 0; i++) {
        const struct button *button = &buttons[i];
        const struct box face = buttons_box(buttons, box, i);
        if (!button->key || face.width < button->width / 2)
            continue;
        const bool is_hovered =
            view->hovered && !view->hovered->is_overlay && box_holds(face, view->pointer);
        if (is_hovered && !view->grabbed)
            add_tooltip(view, button);
        const bool is_on = button->is_on && button->is_on(view);
        canvas_round(canvas, face, 6, is_hovered ? theme->hover : theme->card);
        canvas_outline(canvas, face, 6, 1, is_on ? theme->accent : theme->border);
        if (button->text)
            label_draw(
                canvas, face,
                STYLE(TEXT_NORMAL, is_on ? theme->accent : theme->text, .align = ALIGN_CENTRE),
                button->text);
        else
            button->draw_icon(view, canvas, box_centre(face));
    }
}

void buttons_on_pointer(struct view *view, const struct button *buttons, struct box box,
                        struct pointer_event event)
{
    for (size_t i = 0; event.action == POINTER_PRESS && buttons[i].width > 0; i++)
        if (buttons[i].key && box_holds(buttons_box(buttons, box, i), event.at))
            keys_press(view, buttons[i].key);
}
