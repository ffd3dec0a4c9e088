#include "host/view/network/network.h"

#include "host/view/network/search.h"
#include "host/view/window_length.h"

#include <stdlib.h>

#define CLOSEST_PITCH 260.0
#define READABLE_PITCH 120.0
#define PLAIN_PITCH 36.0 /* a node is easily seen */

/* In playback, links show what prevailed over this much of it. Less would flicker. */
#define STEADY_SECONDS 0.2

bool network_panel_init(struct network *network, struct view *view, struct error *error)
{
    *network = (struct network){.view = view,
                                .lanes = calloc(view->run->nodes.count, sizeof *network->lanes)};
    return network->lanes ? map_init(&network->map, view->run, error) : fail_memory(error);
}

void network_panel_free(struct network *network)
{
    map_free(&network->map);
    free(network->lanes);
}

struct camera network_camera(const struct network *network)
{
    const struct map *map = &network->map;
    return map_camera(map, MAX(network->zoom.pitch, map_fit_pitch(map, map->bounds, network->box)),
                      point_step(box_centre(map->bounds), network->zoom.shift, 1),
                      box_centre(network->box));
}

/* Keeps the middle of the box over the network, so that it cannot be panned out of view. */
static void set_shift(struct network *network, struct point shift)
{
    const struct map *map = &network->map;
    const double across = (map->bounds.width + map->spacing) / 2;
    const double down = (map->bounds.height + map->spacing) / 2;
    network->zoom.shift =
        (struct point){CLAMP(shift.x, -across, across), CLAMP(shift.y, -down, down)};
}

static void set_pitch(struct network *network, double pitch)
{
    network->zoom.pitch = pitch;
    if (pitch < map_fit_pitch(&network->map, network->map.bounds, network->box) * 1.001)
        network->zoom = (struct zoom){0};
}

static void reveal(struct network *network, struct box part)
{
    const struct camera camera = network_camera(network);
    const struct box seen =
        box_inset(map_screen_box(&camera, part), -camera.node_size / 2, -camera.node_size / 2);
    const double pitch = MIN(map_fit_pitch(&network->map, part, network->box), READABLE_PITCH);
    if (camera.pitch >= MIN(pitch, PLAIN_PITCH) && box_contains(network->box, seen))
        return;
    set_shift(network, point_step(box_centre(part), box_centre(network->map.bounds), -1));
    set_pitch(network, pitch);
}

void network_set_box(struct network *network, struct box box)
{
    struct view *view = network->view;
    network->box = box;
    if (view->reveals_selection && view->selection.count > 0)
        reveal(network, map_bounds_of(&network->map, selection_nodes(&view->selection)));
    view->reveals_selection = false;
}

void network_zoom(struct network *network, struct point about, double factor)
{
    const struct camera before = network_camera(network);
    const double pitch = CLAMP(before.pitch * factor, before.pitch / 1e3, CLOSEST_PITCH);
    const struct point offset = point_step(about, box_centre(network->box), -1);
    set_shift(network, point_step(network->zoom.shift, offset,
                                  1 / before.zoom - network->map.spacing / pitch));
    set_pitch(network, pitch);
}

void network_pan(struct network *network, struct point by)
{
    set_shift(network, point_step(network->zoom.shift, by, -1 / network_camera(network).zoom));
}

bool network_is_fitted(const struct network *network)
{
    return network->zoom.pitch == 0 && network->zoom.shift.x == 0 && network->zoom.shift.y == 0;
}

struct flow_source network_flow_source(struct network *network)
{
    struct view *view = network->view;
    const double stretch = view->playback.is_playing ? ceil(view_pace(view) * STEADY_SECONDS) : 0;
    return (struct flow_source){view_moment(view), network->lanes,
                                (int64_t)MIN(stretch, (double)view->run->duration)};
}

/* About the node that was selected last, if that is visible. */
static void zoom(struct key_press press)
{
    struct network *network = press.state;
    const struct camera camera = network_camera(network);
    const uint32_t node = selection_latest(&press.view->selection);
    const struct point middle = box_centre(network->box);
    const struct point at =
        node == NET_NONE ? middle : map_node_point(&network->map, &camera, node);
    network_zoom(network, box_holds(network->box, at) ? at : middle, press.amount);
}

static void fit(struct key_press press)
{
    struct network *network = press.state;
    network->zoom = (struct zoom){0};
}

static void change_window(struct key_press press)
{
    struct view *view = press.view;
    view->window_length = window_length_step(view->trace, view->window_length, press.amount > 0);
}

static void search(struct key_press press)
{
    prompt_open(press.view, &search_question, "");
}

static void select_all(struct key_press press)
{
    for (uint32_t node = 0; node < press.view->run->nodes.count; node++)
        selection_add(&press.view->selection, node);
}

const struct binding network_keys[] = {
    {"", .help = "Network"},
    {"+", zoom, 1.5, "Zoom the network in or out"},
    {"=", zoom, 1.5, NULL},
    {"-", zoom, 1 / 1.5, NULL},
    {"z", fit, 0, "Show the whole network"},
    {"(", change_window, -1, "A shorter or longer efficiency window"},
    {")", change_window, 1, NULL},
    {"/", search, 0, "Find nodes by name"},
    {"Ctrl+F", search, 0, NULL},
    {"Ctrl+A", select_all, 0, "Select every node"},
    {0},
};
