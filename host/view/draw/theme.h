/* Every colour that the viewer uses. */
#ifndef HOST_VIEW_DRAW_THEME_H
#define HOST_VIEW_DRAW_THEME_H

#include <stdbool.h>
#include <stdint.h>

enum { THEME_RAMP_STOPS = 9, THEME_SERIES = 6 };

struct theme {
    uint32_t background, card, border, hover, grid;
    uint32_t text, muted, accent;
    uint32_t ink_on_dark, ink_on_light; /* for text on a node */
    uint32_t finished, halted, blocked, unknown, hatch;
    uint32_t wire, sending, receiving, transferring, awaiting_bus;
    uint32_t node_curve, mean_curve, overview;
    uint32_t series[THEME_SERIES];   /* for curves after the first */
    uint32_t ramp[THEME_RAMP_STOPS]; /* efficiency, from 0 to 1 */
};

extern const struct theme theme_dark;

struct theme theme_choose(bool is_light, bool is_cividis);

uint32_t theme_efficiency(const struct theme *theme, double efficiency);

/* For a processor that runs for that part of the time. */
uint32_t theme_running(const struct theme *theme, double part);

/* A colour for text on that background. */
uint32_t theme_ink(const struct theme *theme, uint32_t background);

#endif
