#include "host/view/network/network.h"

#define CLOSEST_PITCH 260.0
#define READABLE_PITCH 120.0
#define PLAIN_PITCH 36.0 /* a node is easily seen */

struct camera zoom_camera(const struct zoom *zoom, const struct map *map, struct box box)
{
    return map_camera(map, MAX(zoom->pitch, map_fit(map, box).pitch),
                      point_step(box_centre(map->bounds), zoom->shift, 1), box_centre(box));
}

/* The middle of the box stays over the network, so that it cannot be lost. */
static void look_at(struct zoom *zoom, const struct map *map, struct point shift)
{
    const double across = (map->bounds.width + map->spacing) / 2;
    const double down = (map->bounds.height + map->spacing) / 2;
    zoom->shift = (struct point){CLAMP(shift.x, -across, across), CLAMP(shift.y, -down, down)};
}

static void set_pitch(struct zoom *zoom, const struct map *map, double pitch)
{
    zoom->pitch = pitch;
    if (pitch < map_fit(map, zoom->box).pitch * 1.001)
        zoom_fit(zoom);
}

static void show(struct zoom *zoom, const struct map *map, struct box part)
{
    const struct camera camera = zoom_camera(zoom, map, zoom->box);
    const struct box seen =
        box_inset(map_screen_box(&camera, part), -camera.node_size / 2, -camera.node_size / 2);
    const double pitch = MIN(map_pitch_to_fit(map, part, zoom->box), READABLE_PITCH);
    if (camera.pitch >= MIN(pitch, PLAIN_PITCH) && box_contains(zoom->box, seen))
        return;
    look_at(zoom, map, point_step(box_centre(part), box_centre(map->bounds), -1));
    set_pitch(zoom, map, pitch);
}

void zoom_set_box(struct zoom *zoom, const struct map *map, const struct selection *selection,
                  struct box box)
{
    zoom->box = box;
    if (zoom->reveals_selection && selection->count > 0)
        show(zoom, map, map_bounds_of(map, selection->nodes, selection->count));
    zoom->reveals_selection = false;
}

void zoom_by(struct zoom *zoom, const struct map *map, struct point about, double factor)
{
    const struct camera before = zoom_camera(zoom, map, zoom->box);
    const double pitch = CLAMP(before.pitch * factor, before.pitch / 1e3, CLOSEST_PITCH);
    const struct point offset = point_step(about, box_centre(zoom->box), -1);
    look_at(zoom, map, point_step(zoom->shift, offset, 1 / before.zoom - map->spacing / pitch));
    set_pitch(zoom, map, pitch);
}

void zoom_pan(struct zoom *zoom, const struct map *map, struct point by)
{
    look_at(zoom, map, point_step(zoom->shift, by, -1 / zoom_camera(zoom, map, zoom->box).zoom));
}

void zoom_fit(struct zoom *zoom)
{
    *zoom = (struct zoom){.box = zoom->box};
}

bool zoom_is_fitted(const struct zoom *zoom)
{
    return zoom->pitch == 0 && zoom->shift.x == 0 && zoom->shift.y == 0;
}
