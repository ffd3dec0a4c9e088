#include "tests/support/test.h"

#include "tests/support/view_rig.h"

void draw_block_glyph(void *calls, struct glyph *glyph)
{
    const int height = glyph->key.size, width = (height + 1) / 2;
    glyph->mask = (struct mask){malloc((size_t)width * height), width, height};
    assert_non_null(glyph->mask.coverage);
    memset(glyph->mask.coverage, 255, (size_t)width * height);
    glyph->top = -height;
    glyph->advance = width;
    if (calls)
        ++*(int *)calls;
}

void rig_open(struct view_rig *rig, struct trace_builder *builder)
{
    struct error error;
    *rig = (struct view_rig){.trace = builder_open(builder),
                             .screen = malloc(sizeof *rig->screen),
                             .glyphs.draw = draw_block_glyph,
                             .canvas.glyphs = &rig->glyphs};
    assert_non_null(rig->screen);
    assert_ok(screen_init(rig->screen, rig->trace, "run.vpmt", &error));
    rig->view = &rig->screen->view;
    assert_ok(canvas_resize(&rig->canvas, 1000, 700, 1, &error));
}

void rig_close(struct view_rig *rig)
{
    canvas_free(&rig->canvas);
    glyphs_free(&rig->glyphs);
    screen_free(rig->screen);
    free(rig->screen);
    trace_close(rig->trace);
}

struct box rig_box(const struct view_rig *rig, const struct panel *panel)
{
    layout_align(rig->screen, canvas_box(&rig->canvas));
    return layout_box(rig->screen, canvas_box(&rig->canvas), panel);
}

struct camera screen_camera(struct screen *screen, const struct canvas *canvas)
{
    struct network network = screen->network;
    network.box = network_map_box(&network, layout_box(screen, canvas_box(canvas), &network_panel));
    return network_camera(&network);
}

struct point rig_node_point(const struct view_rig *rig, uint32_t node)
{
    const struct camera camera = screen_camera(rig->screen, &rig->canvas);
    return map_node_point(&rig->screen->network.map, &camera, node);
}

void rig_point(struct view_rig *rig, enum pointer_action action, struct point at)
{
    layout_point(rig->screen, canvas_box(&rig->canvas), (struct pointer_event){action, .at = at});
}

void rig_click(struct view_rig *rig, struct point at)
{
    rig_point(rig, POINTER_PRESS, at);
    rig_point(rig, POINTER_RELEASE, at);
}

size_t pixels_with(const struct canvas *canvas, struct box box, uint32_t colour)
{
    size_t count = 0;
    for (int y = 0; y < canvas->height; y++)
        for (int x = 0; x < canvas->width; x++)
            count += canvas->pixels[y * canvas->width + x] == colour &&
                     box_holds(box, (struct point){x / canvas->scale, y / canvas->scale});
    return count;
}
