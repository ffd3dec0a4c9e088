#include "host/view/draw/canvas.h"

#include <stdlib.h>
#include <string.h>
#include <wchar.h>

enum { OPAQUE = 256, FAR_PIXELS = 1 << 24, SHORT_RUN = 8 };

bool canvas_resize(struct canvas *canvas, int width, int height, double scale, struct error *error)
{
    if (width != canvas->width || height != canvas->height) {
        uint32_t *pixels = calloc((size_t)width * (size_t)height + 1, sizeof *pixels);
        if (!pixels)
            return fail_memory(error);
        free(canvas->pixels);
        canvas->pixels = pixels;
    }
    canvas->width = width;
    canvas->height = height;
    canvas->scale = scale;
    canvas->clip = (struct pixel_box){0, 0, width, height};
    return true;
}

void canvas_free(struct canvas *canvas)
{
    free(canvas->pixels);
    *canvas = (struct canvas){0};
}

struct box canvas_box(const struct canvas *canvas)
{
    return (struct box){0, 0, canvas->width / canvas->scale, canvas->height / canvas->scale};
}

/* Rounds down, and is safe for any number. */
static int whole(double value)
{
    return value > -FAR_PIXELS ? (int)(MIN(value, FAR_PIXELS) + FAR_PIXELS) - FAR_PIXELS
                               : -FAR_PIXELS;
}

static struct pixel_box snap(const struct canvas *canvas, struct box box)
{
    const int left = whole(box.x * canvas->scale + 0.5), top = whole(box.y * canvas->scale + 0.5);
    const int right = whole((box.x + box.width) * canvas->scale + 0.5);
    const int bottom = whole((box.y + box.height) * canvas->scale + 0.5);
    return (struct pixel_box){left, top, MAX(right, left + (box.width > 0)),
                              MAX(bottom, top + (box.height > 0))};
}

static struct pixel_box clipped(const struct canvas *canvas, struct pixel_box box)
{
    const struct pixel_box clip = canvas->clip;
    return (struct pixel_box){MAX(box.left, clip.left), MAX(box.top, clip.top),
                              MIN(box.right, clip.right), MIN(box.bottom, clip.bottom)};
}

struct pixel_box canvas_clip(struct canvas *canvas, struct box box)
{
    const struct pixel_box before = canvas->clip;
    canvas->clip = clipped(canvas, snap(canvas, box));
    return before;
}

static inline uint32_t blend(uint32_t below, uint32_t above, uint32_t weight)
{
    const uint32_t red_blue = (above & 0xFF00FF) * weight + (below & 0xFF00FF) * (OPAQUE - weight);
    const uint32_t green = (above & 0xFF00) * weight + (below & 0xFF00) * (OPAQUE - weight);
    return (red_blue >> 8 & 0xFF00FF) | (green >> 8 & 0xFF00);
}

static inline uint32_t weight_of(uint32_t colour, double coverage)
{
    const uint32_t opacity = 255 - (colour >> 24);
    return (uint32_t)(CLAMP(coverage, 0, 1) * (opacity + (opacity >> 7)) + 0.5);
}

uint32_t colour_mix(uint32_t from, uint32_t to, double part)
{
    return blend(from, to, weight_of(to, part));
}

uint32_t colour_fade(uint32_t colour, double opacity)
{
    return (colour & 0xFFFFFF) | (uint32_t)(255.5 - 255 * opacity) << 24;
}

static uint32_t *pixel_at(struct canvas *canvas, int x, int y)
{
    return &canvas->pixels[(size_t)y * (size_t)canvas->width + (size_t)x];
}

static inline void paint(struct canvas *canvas, int x, int y, uint32_t colour, double coverage)
{
    uint32_t *pixel = pixel_at(canvas, x, y);
    if (coverage > 0)
        *pixel = blend(*pixel, colour, weight_of(colour, coverage));
}

static inline void paint_run(uint32_t *pixels, int count, uint32_t colour, uint32_t weight)
{
    _Static_assert(sizeof(wchar_t) == sizeof(uint32_t), "wmemset() is libc's fast 32-bit fill");
    if (weight == OPAQUE && count >= SHORT_RUN) {
        wmemset((wchar_t *)pixels, (wchar_t)colour, (size_t)count);
    } else if (weight == OPAQUE) {
        for (int i = 0; i < count; i++)
            pixels[i] = colour;
    } else if (weight > 0) {
        /* A loop of fixed length gets vectorised. */
        for (; count >= SHORT_RUN; count -= SHORT_RUN, pixels += SHORT_RUN)
            for (int i = 0; i < SHORT_RUN; i++)
                pixels[i] = blend(pixels[i], colour, weight);
        for (int i = 0; i < count; i++)
            pixels[i] = blend(pixels[i], colour, weight);
    }
}

void canvas_fill(struct canvas *canvas, struct box box, uint32_t colour)
{
    const struct pixel_box area = clipped(canvas, snap(canvas, box));
    const uint32_t weight = weight_of(colour, 1);
    for (int y = area.top; area.left < area.right && y < area.bottom; y++)
        paint_run(pixel_at(canvas, area.left, y), area.right - area.left, colour, weight);
}

/* How much of a pixel lies in the rim of a rounded box, given its distances from two sides. */
static double rim_coverage(int from_side, int from_top, double radius, double thickness)
{
    const double x = radius - from_side - 0.5, y = radius - from_top - 0.5;
    const double depth = radius - (x > 0 && y > 0 ? sqrt(x * x + y * y) : MAX(x, y));
    return MIN(depth, thickness - depth) + 0.5;
}

void canvas_outline(struct canvas *canvas, struct box box, double radius, double thickness,
                    uint32_t colour)
{
    const struct pixel_box all = snap(canvas, box), area = clipped(canvas, all);
    const double half = MIN(all.right - all.left, all.bottom - all.top) / 2.0;
    radius = MIN(radius * canvas->scale, half);
    thickness = MAX(thickness * canvas->scale, 1);
    /* Past this distance from the sides, a row has one colour. */
    const int margin = (int)ceil(isinf(thickness) ? radius : MAX(radius, MIN(thickness, half)));
    for (int y = area.top; y < area.bottom; y++) {
        const int from_top = MIN(y - all.top, all.bottom - 1 - y);
        const int rim = isinf(thickness) && from_top >= margin ? 0 : margin;
        for (int x = area.left; x < area.right;) {
            const int from_side = MIN(x - all.left, all.right - 1 - x);
            const int end = from_side < rim ? x + 1 : MIN(all.right - rim, area.right);
            paint_run(pixel_at(canvas, x, y), end - x, colour,
                      weight_of(colour, rim_coverage(from_side, from_top, radius, thickness)));
            x = end;
        }
    }
}

void canvas_round(struct canvas *canvas, struct box box, double radius, uint32_t colour)
{
    canvas_outline(canvas, box, radius, INFINITY, colour);
}

void canvas_hatch(struct canvas *canvas, struct box box, uint32_t colour)
{
    const struct pixel_box area = clipped(canvas, snap(canvas, box));
    const int period = whole(6 * canvas->scale) + 1;
    for (int y = area.top; y < area.bottom; y++)
        for (int x = area.left; x < area.right; x++)
            paint(canvas, x, y, colour, canvas->scale + 0.4 - abs((x + y) % period - period / 2));
}

void canvas_image(struct canvas *canvas, struct box box, struct image image)
{
    const struct pixel_box all = snap(canvas, box), area = clipped(canvas, all);
    const double across = (double)image.width / MAX(all.right - all.left, 1);
    const double down = (double)image.height / MAX(all.bottom - all.top, 1);
    const uint32_t *solid = NULL; /* the row that the line above shows, if it is opaque */
    for (int y = area.top; area.left < area.right && y < area.bottom; y++) {
        const uint32_t *row = &image.colours[whole((y - all.top + 0.5) * down) * image.width];
        uint32_t *pixels = pixel_at(canvas, 0, y);
        if (row == solid) {
            memcpy(pixels + area.left, pixel_at(canvas, area.left, y - 1),
                   (size_t)(area.right - area.left) * sizeof *pixels);
            continue;
        }
        solid = row;
        for (int x = area.left; x < area.right; x++) {
            const uint32_t colour = row[(int)((x - all.left + 0.5) * across)];
            if (colour != COLOUR_NONE)
                pixels[x] = colour;
            else
                solid = NULL;
        }
    }
}

static struct point scaled(const struct canvas *canvas, struct point point)
{
    return (struct point){point.x * canvas->scale, point.y * canvas->scale};
}

static struct pixel_box area_near(const struct canvas *canvas, struct point a, struct point b,
                                  double reach)
{
    return clipped(canvas, (struct pixel_box){
                               whole(MIN(a.x, b.x) - reach), whole(MIN(a.y, b.y) - reach),
                               whole(MAX(a.x, b.x) + reach) + 1, whole(MAX(a.y, b.y) + reach) + 1});
}

/* A pixel's centre as seen from `origin`: x along `direction`, and y its distance to the side. */
static struct point seen_from(struct point origin, struct point direction, int x, int y)
{
    const double right = x + 0.5 - origin.x, down = y + 0.5 - origin.y;
    return (struct point){right * direction.x + down * direction.y,
                          fabs(down * direction.x - right * direction.y)};
}

void canvas_line(struct canvas *canvas, struct point from, struct point to, double thickness,
                 uint32_t colour)
{
    const struct point a = scaled(canvas, from), b = scaled(canvas, to);
    const struct point along = point_direction(a, b);
    const double length = point_distance(a, b), reach = thickness * canvas->scale / 2 + 0.5;
    const struct pixel_box area = area_near(canvas, a, b, reach);
    for (int y = area.top; y < area.bottom; y++) {
        int left = area.left, right = area.right;
        if (fabs(along.y) > 1e-6) {
            const double crossing = a.x + (y + 0.5 - a.y) * along.x / along.y;
            left = MAX(left, whole(crossing - reach / fabs(along.y)));
            right = MIN(right, whole(crossing + reach / fabs(along.y)) + 1);
        }
        for (int x = left; x < right; x++) {
            const struct point at = seen_from(a, along, x, y);
            const double beyond = MAX(-at.x, at.x - length);
            paint(canvas, x, y, colour,
                  reach - (beyond > 0 ? sqrt(beyond * beyond + at.y * at.y) : at.y));
        }
    }
}

void canvas_arrowhead(struct canvas *canvas, struct point centre, struct point direction,
                      double size, uint32_t colour)
{
    const struct point middle = scaled(canvas, centre);
    const double half = size * canvas->scale / 2;
    const struct pixel_box area = area_near(canvas, middle, middle, half * M_SQRT2 + 1);
    for (int y = area.top; y < area.bottom; y++)
        for (int x = area.left; x < area.right; x++) {
            const struct point at = seen_from(middle, direction, x, y);
            const double from_base = at.x + half, from_flank = (half - at.x - 2 * at.y) / sqrt(5);
            paint(canvas, x, y, colour, MIN(from_base, from_flank) + 0.5);
        }
}

void canvas_mask(struct canvas *canvas, int left, int top, struct mask mask, uint32_t colour)
{
    const struct pixel_box area =
        clipped(canvas, (struct pixel_box){left, top, left + mask.width, top + mask.height});
    const uint32_t full = weight_of(colour, 1);
    for (int y = area.top; y < area.bottom; y++) {
        const uint8_t *row = &mask.coverage[(size_t)(y - top) * (size_t)mask.width];
        uint32_t *pixels = pixel_at(canvas, 0, y);
        for (int x = area.left; x < area.right; x++)
            pixels[x] = blend(pixels[x], colour, (row[x - left] * full + 127) / 255);
    }
}
