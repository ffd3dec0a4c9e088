/* The legend of the network's colours and symbols. */
#include "host/view/app/panels.h"
#include "host/view/app/screen.h"
#include "host/view/widgets/node_symbol.h"

#define ROW_HEIGHT 22.0
#define ONE_ROW_WIDTH 1240.0
#define GAP 16.0

static struct box claim(UNUSED void *state, struct box *rest)
{
    const double rows = rest->width < ONE_ROW_WIDTH ? 2 : 1;
    return box_inset(box_cut_bottom(rest, rows * ROW_HEIGHT + 12), PANEL_MARGIN, 6);
}

static void caption(const struct theme *theme, struct canvas *canvas, struct box *row,
                    const char *text)
{
    box_cut_left(row, 6);
    label_flow(canvas, row, STYLE(TEXT_SMALL, theme->muted), GAP, text);
}

static void draw_ramp(const struct theme *theme, struct canvas *canvas, struct box *row)
{
    uint32_t colours[101];
    for (size_t i = 0; i < COUNT_OF(colours); i++)
        colours[i] = theme_efficiency(theme, (double)i / 100);
    label_flow(canvas, row, STYLE(TEXT_SMALL, theme->muted), 6, "idle 0%");
    canvas_image(canvas, box_cut_sample(row, 120, 10),
                 (struct image){colours, COUNT_OF(colours), 1});
    caption(theme, canvas, row, "100% running");
}

static void draw_conditions(const struct theme *theme, struct canvas *canvas, struct box *row)
{
    for (enum condition condition = CONDITION_BLOCKED; condition < CONDITION_COUNT; condition++) {
        const struct reading reading = {condition == CONDITION_UNKNOWN ? NAN : 0, condition};
        symbol_node(canvas, theme, box_cut_sample(row, 16, 16), reading, NULL);
        caption(theme, canvas, row, condition_name(condition));
    }
}

static void draw_flows(const struct theme *theme, struct canvas *canvas, struct box *row,
                       bool has_buses)
{
    for (enum flow flow = FLOW_SENDING; flow <= FLOW_UNKNOWN; flow++) {
        if (flow == FLOW_AWAITING_BUS && !has_buses)
            continue;
        const struct point middle = box_centre(box_cut_left(row, 28));
        const struct half_wire halves[2] = {{{middle.x - 12, middle.y}, middle},
                                            {{middle.x + 12, middle.y}, middle}};
        flow_draw(canvas, theme, halves, (enum flow[]){flow, FLOW_QUIET}, 8);
        caption(theme, canvas, row, flow_name(flow));
    }
}

static void draw(void *state, struct canvas *canvas, struct box box)
{
    const struct screen *screen = state;
    const struct theme *theme = screen->view.theme;
    struct box row = box_cut_top(&box, ROW_HEIGHT);
    draw_ramp(theme, canvas, &row);
    draw_conditions(theme, canvas, &row);
    if (box.height > ROW_HEIGHT / 2)
        row = box;
    const struct run *run = screen->view.run;
    if (run->wires.count + run->buses.count > 0 && !network_camera(&screen->network).is_heat_map)
        draw_flows(theme, canvas, &row, run->buses.count > 0);
    if (curve_has_overview(graph_whole_mean(screen->graph))) {
        canvas_fill(canvas, box_cut_sample(&row, 16, 3), theme->overview);
        caption(theme, canvas, &row, "overview only");
    }
}

const struct panel legend_panel = {.claim = claim, .draw = draw, .layer = LAYER_SHARED};
