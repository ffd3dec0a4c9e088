#include "host/view/network/bus.h"

#include "base/units.h"
#include "host/trace/bus_load.h"

#define NAME_HEIGHT 20.0
#define WIDEST_NAME 150.0

/* Over the efficiency window, like the nodes' colours. */
static double load_now(struct network *network, size_t bus)
{
    struct view *view = network->view;
    const struct range window = moment_window(view_moment(view)->time, view->window_length);
    return bus_measure_load(view->trace, &view->run->buses.items[bus], window.from,
                            MIN(window.to, view->run->duration))
        .load;
}

void bus_draw(struct network *network, struct canvas *canvas, const struct camera *camera,
              size_t bus, double arrow)
{
    const struct theme *theme = network->view->theme;
    const struct run *run = network->view->run;
    const struct flow_source source = network_flow_source(network);
    const struct bar bar = map_bar(&network->map, camera, bus);
    const double thickness = CLAMP(camera->pitch * 0.075, 2, 9), load = load_now(network, bus);
    canvas_line(canvas, bar.start, bar.end, thickness + 2, theme->hatch);
    canvas_line(canvas, bar.start, bar.end, thickness,
                isnan(load) ? theme->unknown : theme_efficiency(theme, load));
    const struct net_bus *own = &run->buses.items[bus];
    struct point held_at = {NAN, NAN}; /* drawn last, since two stubs may share a foot */
    for (size_t end = own->first_end; end < own->first_end + own->end_count; end++) {
        enum flow flows[2];
        struct half_wire halves[2];
        flow_read_stub(&source, run->bus_ends.items[end], flows);
        map_stub_halves(&network->map, camera, end, halves);
        flow_draw(canvas, theme, halves, flows, arrow);
        canvas_line(canvas, halves[1].start, halves[1].start, thickness + 2, theme->hatch);
        if (flows[0] == FLOW_TRANSFERRING)
            held_at = halves[1].start;
    }
    if (!isnan(held_at.x))
        canvas_line(canvas, held_at, held_at, 2 * thickness + 2, theme->transferring);
}

struct box bus_draw_name(struct network *network, struct canvas *canvas,
                         const struct camera *camera, size_t bus, struct box viewport)
{
    const struct theme *theme = network->view->theme;
    const struct bar bar = map_bar(&network->map, camera, bus);
    if (!box_holds(viewport, bar.end))
        return (struct box){0};
    const char *name = network->view->run->buses.items[bus].name;
    const double load = load_now(network, bus);
    const struct phrase figure = phrase("%s", isnan(load) ? "?" : format_percent(load).text);
    const struct style plain = STYLE(TEXT_SMALL, theme->text);
    const struct style bold = STYLE(TEXT_SMALL, theme->text, .align = ALIGN_RIGHT, .is_bold = true);
    const double width = MIN(label_width(canvas, plain, name), WIDEST_NAME) +
                         label_width(canvas, bold, "100.0%") + 20;
    const struct point along = point_direction(bar.start, bar.end);
    struct box box = box_around(
        (struct point){bar.end.x + along.x * width / 2, bar.end.y + along.y * NAME_HEIGHT / 2},
        width, NAME_HEIGHT);
    box.x = MAX(MIN(box.x, viewport.x + viewport.width - width - 1), viewport.x);
    box.y = MIN(box.y, viewport.y + viewport.height - NAME_HEIGHT - 1);
    canvas_round(canvas, box, 5, theme->card);
    canvas_outline(canvas, box, 5, 1, theme->hatch);
    struct box rest = box_inset(box, 7, 0);
    label_flow(canvas, &rest, bold, 4, figure.text);
    label_draw(canvas, rest, plain, name);
    return box;
}
