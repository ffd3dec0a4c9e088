/* Draws the network at the playhead, and selects nodes with the mouse. */
#include "host/view/network/bus.h"
#include "host/view/network/heat_map.h"
#include "host/view/network/network.h"
#include "host/view/widgets/button.h"
#include "host/view/widgets/node_symbol.h"

/* Where nodes are too small to stand out, this many of a kind are ringed. */
enum { MOST_RINGS = 64 };

#define SMALL_NODE 9.0
#define BUTTON_SIDE 28.0
#define WHEEL_ZOOM 1.25

/* Of more buses than this, the names show only from that pitch on. */
enum { MOST_CRAMPED_NAMES = 4 };
#define ROOMY_PITCH 30.0

enum { BUTTON_COUNT = 3 };

static void draw_fit_icon(struct icon icon)
{
    for (int i = 0; i < 4; i++) {
        const struct point way = {i % 2 ? 1 : -1, i / 2 ? 1 : -1};
        const struct point corner = point_step(icon.centre, way, 5.5);
        canvas_line(icon.canvas, corner, (struct point){corner.x - 3 * way.x, corner.y}, 1.2,
                    icon.colour);
        canvas_line(icon.canvas, corner, (struct point){corner.x, corner.y - 3 * way.y}, 1.2,
                    icon.colour);
    }
}

/* They form a column, so each is a row of its own. */
static struct buttons button_at(const struct network *network, size_t index)
{
    const struct theme *theme = network->view->theme;
    const struct button buttons[BUTTON_COUNT] = {
        {"+", BUTTON_SIDE, "+", .tip = "Zoom the network in or out"},
        {"-", BUTTON_SIDE, "\u2212", .tip = "Zoom the network in or out"},
        {"z", BUTTON_SIDE, .tip = "Show the whole network", .draw_icon = draw_fit_icon,
         .icon_colour = network_is_fitted(network) ? theme->muted : theme->accent},
    };
    return (struct buttons){{buttons[index]}};
}

static struct box button_box(struct box box, size_t index)
{
    return (struct box){box.x + box.width - BUTTON_SIDE - 6,
                        box.y + 4 + BUTTON_SIDE * (double)index, BUTTON_SIDE, BUTTON_SIDE - 4};
}

static struct box claim(UNUSED void *state, struct box *rest)
{
    return box_inset(box_cut_top(rest, rest->height), PANEL_MARGIN - 8, 0);
}

/* What is left for the map, beside the buttons. */
static struct box viewport_of(struct box box)
{
    box_cut_right(&box, BUTTON_SIDE + 10);
    return box;
}

struct box network_map_box(const struct network *network, struct box box)
{
    const struct point side = network->map.host_side;
    box = box_inset(viewport_of(box), 8, 8);
    if (side.y != 0)
        (side.y < 0 ? box_cut_top : box_cut_bottom)(&box, SYMBOL_HOST_HEIGHT);
    if (side.x != 0)
        (side.x < 0 ? box_cut_left : box_cut_right)(&box, SYMBOL_HOST_WIDTH);
    return box;
}

/* One frame's drawing. */
struct scene {
    struct network *network;
    struct view *view;
    struct canvas *canvas;
    const struct map *map;
    struct camera camera;
    struct box viewport;
    struct box visible; /* a node outside this does not show */
};

/* On whole pixels, so that all nodes come out the same size. */
static struct box node_box(const struct scene *scene, uint32_t node)
{
    const double scale = scene->canvas->scale;
    const double size = round(scene->camera.node_size * scale) / scale;
    return box_around(map_node_point(scene->map, &scene->camera, node), size, size);
}

static bool is_visible(const struct scene *scene, uint32_t node)
{
    return box_holds(scene->visible, map_node_point(scene->map, &scene->camera, node));
}

/* Its stubs lie between its bar and its nodes. */
static bool bus_may_show(const struct scene *scene, size_t index)
{
    const struct net_bus *bus = &scene->map->run->buses.items[index];
    const struct bar bar = map_bar(scene->map, &scene->camera, index);
    const struct box box = box_between(bar.start, bar.end);
    bool shows =
        box_holds(box_inset(scene->visible, -box.width / 2, -box.height / 2), box_centre(box));
    for (size_t i = 0; !shows && i < bus->end_count; i++)
        shows = is_visible(scene, run_bus_ends(scene->map->run, bus)[i].node);
    return shows;
}

static void draw_wires(const struct scene *scene)
{
    const struct run *run = scene->map->run;
    const double arrow = MIN(scene->camera.pitch * 0.17, 7 + scene->camera.pitch * 0.035);
    const struct flow_source source = network_flow_source(scene->network);
    for (size_t i = 0; i < run->wires.count; i++) {
        if (!map_wire_may_touch(scene->map, &scene->camera, i, scene->visible))
            continue;
        enum flow flows[2];
        struct half_wire halves[2];
        flow_read(&source, &run->wires.items[i], flows);
        map_wire_halves(scene->map, &scene->camera, i, halves);
        flow_draw(scene->canvas, scene->view->theme, halves, flows, arrow);
    }
    for (size_t i = 0; i < run->buses.count; i++)
        if (bus_may_show(scene, i))
            bus_draw(scene->network, scene->canvas, &scene->camera, i, arrow);
}

/* Gives the bus whose name is under the pointer, or NET_NONE. */
static size_t draw_bus_names(const struct scene *scene)
{
    size_t pointed_at = NET_NONE;
    const size_t count = scene->map->run->buses.count;
    if (scene->camera.is_heat_map ||
        (count > MOST_CRAMPED_NAMES && scene->camera.pitch < ROOMY_PITCH))
        return pointed_at;
    for (size_t i = 0; i < count; i++)
        if (box_holds(
                bus_draw_name(scene->network, scene->canvas, &scene->camera, i, scene->viewport),
                scene->view->pointer))
            pointed_at = i;
    return pointed_at;
}

/* Names are drawn only if every visible node has room for its own. */
static void draw_nodes(const struct scene *scene)
{
    const struct run *run = scene->map->run;
    const struct reading *readings = view_moment(scene->view)->readings;
    bool has_names = true;
    for (uint32_t node = 0; has_names && node < run->nodes.count; node++)
        has_names =
            !is_visible(scene, node) || symbol_has_room_for(scene->canvas, scene->camera.node_size,
                                                            run->nodes.items[node].name);
    for (uint32_t node = 0; node < run->nodes.count; node++)
        if (is_visible(scene, node))
            symbol_node(scene->canvas, scene->view->theme, node_box(scene, node), readings[node],
                        has_names ? run->nodes.items[node].name : NULL);
}

static bool covers_a_node(const struct scene *scene, struct box tag, uint32_t host)
{
    tag = box_inset(tag, -scene->camera.node_size * 0.4, -scene->camera.node_size * 0.4);
    const struct box all = box_inset(map_screen_box(&scene->camera, scene->map->bounds), -1, -1);
    if (!box_holds(box_inset(all, -tag.width / 2, -tag.height / 2), box_centre(tag)))
        return false;
    for (uint32_t node = 0; node < scene->map->run->nodes.count; node++)
        if (node != host && box_holds(tag, map_node_point(scene->map, &scene->camera, node)))
            return true;
    return false;
}

/* Moves the tag outwards until it covers no node, if it stays visible. */
static void draw_host(const struct scene *scene, uint32_t host)
{
    const struct run *run = scene->map->run;
    const uint32_t bus = link_index_get(&run->links, host, run->host.link, LINK_BUS);
    const struct box node = bus == NET_NONE || scene->camera.is_heat_map
                                ? node_box(scene, host)
                                : box_around(map_bar(scene->map, &scene->camera, bus).start, 0, 0);
    const struct point side = scene->map->host_side;
    const struct box nearest = symbol_host_box(node, side, 0);
    struct box tag = nearest;
    for (int i = 1; box_contains(scene->viewport, tag) && covers_a_node(scene, tag, host); i++)
        tag = symbol_host_box(node, side, i * SYMBOL_HOST_HEIGHT / 2);
    symbol_host(scene->canvas, scene->view->theme, node, side,
                box_contains(scene->viewport, tag) ? tag : nearest);
}

static void draw_ring(const struct scene *scene, uint32_t node, double thickness, uint32_t colour)
{
    if (is_visible(scene, node))
        symbol_ring(scene->canvas, scene->view->theme, node_box(scene, node), thickness, colour);
}

static void ring_if_few(const struct scene *scene, enum condition condition, uint32_t colour)
{
    const struct moment *moment = view_moment(scene->view);
    if (moment->counts[condition] == 0 || moment->counts[condition] > MOST_RINGS)
        return;
    for (uint32_t node = 0; node < scene->map->run->nodes.count; node++)
        if (moment->readings[node].condition == condition)
            draw_ring(scene, node, 3, colour);
}

static bool is_too_many(const struct scene *scene, struct node_set set)
{
    return scene->camera.is_heat_map && set.count > MOST_RINGS;
}

/* Too many for rings get one frame round them all. */
static void ring_nodes(const struct scene *scene, struct node_set set, double thickness,
                       uint32_t colour)
{
    if (is_too_many(scene, set)) {
        const struct box bounds = map_screen_box(&scene->camera, map_bounds_of(scene->map, set));
        const double gap = scene->camera.node_size / 2 + 2;
        canvas_outline(scene->canvas, box_inset(bounds, -gap, -gap), 3, 1.5, colour);
        return;
    }
    for (size_t i = 0; i < set.count; i++)
        draw_ring(scene, set.nodes[i], thickness, colour);
}

static void draw_network(const struct scene *scene)
{
    const struct theme *theme = scene->view->theme;
    const struct selection *selection = &scene->view->selection;
    const bool is_many = is_too_many(scene, selection_nodes(selection));
    if (scene->camera.is_heat_map) {
        heat_map_draw(scene->canvas, theme, scene->map, &scene->camera,
                      view_moment(scene->view)->readings, is_many ? selection->has : NULL);
    } else {
        draw_wires(scene);
        draw_nodes(scene);
    }
    if (scene->map->run->host.node < scene->map->run->nodes.count)
        draw_host(scene, scene->map->run->host.node);
    if (scene->camera.is_heat_map || scene->camera.node_size < SMALL_NODE) {
        ring_if_few(scene, CONDITION_UNKNOWN, theme->muted);
        ring_if_few(scene, CONDITION_BLOCKED, theme->blocked);
        ring_if_few(scene, CONDITION_HALTED, theme->halted);
    }
    ring_nodes(scene, selection_nodes(selection), scene->camera.pitch < 24 ? 1.2 : 2, theme->text);
    ring_nodes(scene, scene->view->highlighted, 3, theme->accent);
}

static void hover_over_bus(const struct scene *scene, size_t bus)
{
    const struct bar bar = map_bar(scene->map, &scene->camera, bus);
    canvas_line(scene->canvas, bar.start, bar.end, 16, colour_fade(scene->view->theme->text, 0.2));
    network_tip_bus(scene->network, &scene->map->run->buses.items[bus]);
}

static void draw_hover(const struct scene *scene, size_t named_bus)
{
    struct view *view = scene->view;
    const uint32_t node = map_node_at(scene->map, &scene->camera, view->pointer);
    if (node != NET_NONE) {
        if (!view->selection.has[node])
            draw_ring(scene, node, 1.5, view->theme->muted);
        network_tip_node(scene->network, node);
        return;
    }
    const size_t bus =
        named_bus != NET_NONE ? named_bus : map_bus_at(scene->map, &scene->camera, view->pointer);
    if (bus != NET_NONE) {
        hover_over_bus(scene, bus);
        return;
    }
    const size_t wire = map_wire_at(scene->map, &scene->camera, view->pointer);
    if (wire == NET_NONE)
        return;
    struct half_wire halves[2];
    map_wire_halves(scene->map, &scene->camera, wire, halves);
    for (int i = 0; i < 2; i++)
        canvas_line(scene->canvas, halves[i].start, halves[i].end, 9,
                    colour_fade(view->theme->text, 0.2));
    network_tip_wire(scene->network, &view->run->wires.items[wire]);
}

static void draw(void *state, struct canvas *canvas, struct box box)
{
    struct network *network = state;
    struct view *view = network->view;
    network_set_box(network, network_map_box(network, box));
    const struct camera camera = network_camera(network);
    const struct box viewport = viewport_of(box);
    const struct box visible = box_inset(viewport, -(camera.pitch + 8), -(camera.pitch + 8));
    const struct scene scene = {network, view, canvas, &network->map, camera, viewport, visible};
    for (size_t i = 0; i < BUTTON_COUNT; i++)
        buttons_draw(view, canvas, button_at(network, i), button_box(box, i));
    const struct pixel_box clip = canvas_clip(canvas, viewport);
    draw_network(&scene);
    const size_t named_bus = draw_bus_names(&scene);
    if (view->grabbed == &network_panel && view->is_dragging && !pointer_pans(view->press) &&
        box_holds(viewport, view->press.at)) {
        const struct box band = box_between(view->press.at, view->pointer);
        canvas_fill(canvas, band, colour_fade(view->theme->accent, 0.2));
        canvas_outline(canvas, band, 0, 1, view->theme->accent);
    } else if (view_points_at(view, viewport)) {
        draw_hover(&scene, named_bus);
    }
    canvas->clip = clip;
}

/* Selects the visible nodes that the rubber band touches. */
static void select_band(const struct network *network, struct box box, struct box band)
{
    struct view *view = network->view;
    const struct camera camera = network_camera(network);
    const double reach = MIN(camera.node_size, camera.pitch) / 2;
    const struct box visible = box_inset(viewport_of(box), -reach, -reach);
    band = box_inset(band, -reach, -reach);
    if (!view->press.has_control)
        selection_clear(&view->selection);
    for (uint32_t node = 0; node < view->run->nodes.count; node++) {
        const struct point at = map_node_point(&network->map, &camera, node);
        if (box_holds(band, at) && box_holds(visible, at))
            selection_add(&view->selection, node);
    }
}

static void select_clicked(const struct network *network)
{
    struct view *view = network->view;
    const struct camera camera = network_camera(network);
    const uint32_t node = map_node_at(&network->map, &camera, view->press.at);
    if (!view->press.has_control)
        selection_set(&view->selection, node);
    else if (node != NET_NONE)
        selection_toggle(&view->selection, node);
}

static void on_pointer(void *state, struct box box, struct pointer_event event)
{
    struct network *network = state;
    struct view *view = network->view;
    network_set_box(network, network_map_box(network, box));
    for (size_t i = 0; i < BUTTON_COUNT; i++)
        buttons_on_pointer(view, button_at(network, i), button_box(box, i), event);
    if (event.action == POINTER_WHEEL)
        network_zoom(network, event.at, pow(WHEEL_ZOOM, event.wheel.y));
    if (view->grabbed != &network_panel || !box_holds(viewport_of(box), view->press.at))
        return;
    if (pointer_pans(view->press)) {
        if (event.action == POINTER_MOVE)
            network_pan(network, event.moved);
    } else if (event.action == POINTER_RELEASE && view->is_dragging) {
        select_band(network, box, box_between(view->press.at, event.at));
    } else if (event.action == POINTER_RELEASE) {
        select_clicked(network);
    }
}

const struct panel network_panel = {.claim = claim, .draw = draw, .on_pointer = on_pointer};
