#include "host/view/draw/theme.h"

#include "host/view/draw/canvas.h"

#include <string.h>

/* The ramp is viridis, and the status colours are Okabe and Ito's: both are colour-blind safe. */
const struct theme theme_dark = {
    .background = 0x0F1218,
    .card = 0x191E27,
    .border = 0x272E3A,
    .hover = 0x303948,
    .grid = 0x272E3A,
    .text = 0xE8ECF2,
    .muted = 0x929CAD,
    .accent = 0x56B4E9,
    .ink_on_dark = 0xFFFFFF,
    .ink_on_light = 0x0F1218,
    .finished = 0x69717F,
    .halted = 0xD55E00,
    .blocked = 0xCC79A7,
    .unknown = 0x232832,
    .hatch = 0x596272,
    .wire = 0x3D4656,
    .sending = 0xE69F00,
    .receiving = 0x56B4E9,
    .transferring = 0xFFFFFF,
    .awaiting_bus = 0xFF6E8A,
    .node_curve = 0xF0E442,
    .mean_curve = 0x9FB4D0,
    .overview = 0x8878C8,
    .series = {0x56B4E9, 0xE69F00, 0x009E73, 0xCC79A7, 0xD55E00, 0x0072B2},
    .ramp = {0x440154, 0x472D7B, 0x3B528B, 0x2C728E, 0x21918C, 0x28AE80, 0x5EC962, 0xADDC30,
             0xFDE725},
};

/* The same hues, darkened for contrast on white. theme_choose() adds the ramp. */
static const struct theme theme_light = {
    .background = 0xF1F3F7,
    .card = 0xFFFFFF,
    .border = 0xD3D9E2,
    .hover = 0xDDE3EC,
    .grid = 0xE1E5EC,
    .text = 0x1A2029,
    .muted = 0x586274,
    .accent = 0x0072B2,
    .ink_on_dark = 0xFFFFFF,
    .ink_on_light = 0x0F1218,
    .finished = 0xA4ACB9,
    .halted = 0xD55E00,
    .blocked = 0xC2559A,
    .unknown = 0xE4E8EE,
    .hatch = 0x98A2B3,
    .wire = 0xB4BDCB,
    .sending = 0xB87400,
    .receiving = 0x1F86C7,
    .transferring = 0x1A2029,
    .awaiting_bus = 0xD1284F,
    .node_curve = 0x8F6B00,
    .mean_curve = 0x4A6182,
    .overview = 0x7560C4,
    .series = {0x2A93D5, 0xE08A00, 0x008A64, 0xC2559A, 0xC43E00, 0x004C8C},
};

struct theme theme_choose(bool is_light, bool is_cividis)
{
    static const uint32_t cividis[THEME_RAMP_STOPS] = {
        0x00224E, 0x1A386F, 0x434E6C, 0x61656F, 0x7D7C78, 0x9B9476, 0xBCAE6C, 0xDEC958, 0xFEE838};
    struct theme theme = is_light ? theme_light : theme_dark;
    memcpy(theme.ramp, is_cividis ? cividis : theme_dark.ramp, sizeof theme.ramp);
    return theme;
}

uint32_t theme_efficiency(const struct theme *theme, double efficiency)
{
    const double position = CLAMP(efficiency, 0, 1) * (THEME_RAMP_STOPS - 1);
    const int stop = MIN((int)position, THEME_RAMP_STOPS - 2);
    return colour_mix(theme->ramp[stop], theme->ramp[stop + 1], position - stop);
}

uint32_t theme_running(const struct theme *theme, double part)
{
    /* The full ramp would be too bright as stripes, and hide the arrows. */
    return colour_mix(theme->border, theme_efficiency(theme, 0.68), part);
}

uint32_t theme_ink(const struct theme *theme, uint32_t background)
{
    const uint32_t red = background >> 16 & 0xFF, green = background >> 8 & 0xFF;
    const uint32_t brightness = (2 * red + 7 * green + (background & 0xFF)) / 10;
    return brightness > 135 ? theme->ink_on_light : theme->ink_on_dark;
}
