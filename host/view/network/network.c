#include "host/view/network/network.h"

#define CLOSEST_PITCH 260.0
#define READABLE_PITCH 120.0
#define PLAIN_PITCH 36.0 /* a node is easily seen */

struct camera lens_camera(const struct lens *lens, const struct map *map, struct box box)
{
    return map_camera(map, MAX(lens->pitch, map_fit(map, box).pitch),
                      point_step(box_centre(map->bounds), lens->shift, 1), box_centre(box));
}

/* The middle of the box stays over the network, so that it cannot be lost. */
static void look_at(struct lens *lens, const struct map *map, struct point shift)
{
    const double across = (map->bounds.width + map->spacing) / 2;
    const double down = (map->bounds.height + map->spacing) / 2;
    lens->shift = (struct point){CLAMP(shift.x, -across, across), CLAMP(shift.y, -down, down)};
}

static void set_pitch(struct lens *lens, const struct map *map, double pitch)
{
    lens->pitch = pitch;
    if (pitch < map_fit(map, lens->box).pitch * 1.001)
        lens_fit(lens);
}

static void show(struct lens *lens, const struct map *map, struct box part)
{
    const struct camera camera = lens_camera(lens, map, lens->box);
    const struct box seen =
        box_inset(map_screen_box(&camera, part), -camera.node_size / 2, -camera.node_size / 2);
    const double pitch = MIN(map_pitch_to_fit(map, part, lens->box), READABLE_PITCH);
    if (camera.pitch >= MIN(pitch, PLAIN_PITCH) && box_contains(lens->box, seen))
        return;
    look_at(lens, map, point_step(box_centre(part), box_centre(map->bounds), -1));
    set_pitch(lens, map, pitch);
}

void lens_place(struct lens *lens, const struct map *map, const struct selection *selection,
                struct box box)
{
    lens->box = box;
    if (lens->seeks_selection && selection->count > 0)
        show(lens, map, map_bounds_of(map, selection->nodes, selection->count));
    lens->seeks_selection = false;
}

void lens_zoom(struct lens *lens, const struct map *map, struct point about, double factor)
{
    const struct camera before = lens_camera(lens, map, lens->box);
    const double pitch = CLAMP(before.pitch * factor, before.pitch / 1e3, CLOSEST_PITCH);
    const struct point offset = point_step(about, box_centre(lens->box), -1);
    look_at(lens, map, point_step(lens->shift, offset, 1 / before.zoom - map->spacing / pitch));
    set_pitch(lens, map, pitch);
}

void lens_pan(struct lens *lens, const struct map *map, struct point by)
{
    look_at(lens, map, point_step(lens->shift, by, -1 / lens_camera(lens, map, lens->box).zoom));
}

void lens_fit(struct lens *lens)
{
    *lens = (struct lens){.box = lens->box};
}

bool lens_is_fitted(const struct lens *lens)
{
    return lens->pitch == 0 && lens->shift.x == 0 && lens->shift.y == 0;
}
