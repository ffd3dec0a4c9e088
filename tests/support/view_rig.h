/* A view on a canvas, with no window and no fonts. Any failure fails the test. */
#ifndef TESTS_SUPPORT_VIEW_RIG_H
#define TESTS_SUPPORT_VIEW_RIG_H

#include "host/view/app/keys.h"
#include "host/view/app/layout.h"
#include "host/view/app/panels.h"
#include "host/view/app/playback.h"
#include "host/view/draw/glyphs.h"
#include "tests/support/trace_builder.h"

struct view_rig {
    struct trace *trace;
    struct screen *screen;
    struct view *view; /* the screen's */
    struct glyphs glyphs;
    struct canvas canvas;
};

/* A `draw` for struct glyphs: each is a solid block, half as wide as its size. The context is
 * NULL, or an int that counts the calls. */
void draw_block_glyph(void *calls, struct glyph *glyph);

/* Frees the builder. The canvas is 1000 by 700. */
void rig_open(struct view_rig *rig, struct trace_builder *builder);
void rig_close(struct view_rig *rig);

struct box rig_box(const struct view_rig *rig, const struct panel *panel);
struct camera screen_camera(struct screen *screen, const struct canvas *canvas);
struct point rig_node_point(const struct view_rig *rig, uint32_t node);
void rig_point(struct view_rig *rig, enum pointer_action action, struct point at);
void rig_click(struct view_rig *rig, struct point at);

size_t pixels_with(const struct canvas *canvas, struct box box, uint32_t colour);

#endif
