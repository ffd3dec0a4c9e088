#include "host/view/network/keys.h"

#include "host/view/network/search.h"
#include "host/view/widgets/prompt.h"
#include "host/view/window_length.h"

/* About the node chosen last, if that is in sight. */
void network_zoom(struct view *view, double factor)
{
    const struct map *map = &view->replay.map;
    const struct camera camera = zoom_camera(&view->zoom, map, view->zoom.box);
    const uint32_t node = selection_latest(&view->selection);
    const struct point middle = box_centre(view->zoom.box);
    const struct point at = node == NET_NONE ? middle : map_node_point(map, &camera, node);
    zoom_by(&view->zoom, map, box_holds(view->zoom.box, at) ? at : middle, factor);
}

void network_fit(struct view *view, double unused)
{
    (void)unused;
    zoom_fit(&view->zoom);
}

void network_select_all(struct view *view, double unused)
{
    (void)unused;
    for (uint32_t node = 0; node < view->replay.run->nodes.count; node++)
        selection_add(&view->selection, node);
}

void network_search(struct view *view, double unused)
{
    (void)unused;
    prompt_open(view, &search_question, "");
}

void network_change_window(struct view *view, double direction)
{
    view->window_length =
        window_length_step(view->replay.trace, view->window_length, direction > 0);
}
