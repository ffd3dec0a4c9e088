#include "host/view/widgets/button.h"

bool button_is_hovered(const struct view *view, struct box face)
{
    return view->hovered && view->hovered->layer != LAYER_OVERLAY && box_holds(face, view->pointer);
}

double buttons_width(struct buttons buttons)
{
    double width = 0;
    for (size_t i = 0; i < MOST_BUTTONS; i++)
        width += buttons.items[i].width;
    return width;
}

static struct box cut_face(struct box *rest, const struct button *button)
{
    return box_inset(box_cut_left(rest, button->width), 2, 0);
}

void buttons_draw(struct view *view, struct canvas *canvas, struct buttons buttons, struct box box)
{
    const struct theme *theme = view->theme;
    for (size_t i = 0; i < MOST_BUTTONS; i++) {
        const struct button *button = &buttons.items[i];
        const struct box face = cut_face(&box, button);
        if (!button->key || button->width == 0 || face.width < button->width / 2)
            continue;
        const bool is_hovered = button_is_hovered(view, face);
        if (is_hovered && !view->grabbed) {
            tooltip_add(&view->tooltip, button->tip, "");
            tooltip_add(&view->tooltip, "Key", button->key);
        }
        const uint32_t ink = button->is_on ? theme->accent : theme->text;
        canvas_round(canvas, face, 6, is_hovered ? theme->hover : theme->card);
        canvas_outline(canvas, face, 6, 1, button->is_on ? theme->accent : theme->border);
        if (button->text)
            label_draw(canvas, face, STYLE(TEXT_NORMAL, ink, .align = ALIGN_CENTRE), button->text);
        else
            button->draw_icon((struct icon){canvas, box_centre(face), button->way,
                                            button->icon_colour ? button->icon_colour : ink});
    }
}

void buttons_on_pointer(struct view *view, struct buttons buttons, struct box box,
                        struct pointer_event event)
{
    for (size_t i = 0; event.action == POINTER_PRESS && i < MOST_BUTTONS; i++)
        if (box_holds(cut_face(&box, &buttons.items[i]), event.at))
            view->clicked_key = buttons.items[i].key;
}
