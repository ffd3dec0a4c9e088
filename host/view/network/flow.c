#include "host/view/network/flow.h"

/* A direction that is in use for less of the time than this counts as quiet. */
#define LEAST_SHARE 0.15

#define LEAST_ARROW 3.5

enum { MOST_SPANS = 64 };

static struct link_usage usage_of_span(struct span span)
{
    const bool is_overview = span.value == SPAN_OVERVIEW;
    struct link_usage usage = {.known = is_overview ? span.end - span.start
                                                    : span.value != SPAN_UNKNOWN};
    for (int lane = 0; lane < TRACK_LANES; lane++)
        usage.busy[lane] = is_overview ? span.totals[lane] : span.value >> lane & 1;
    return usage;
}

static struct link_usage read_usage(const struct moment *moment, uint32_t node, enum track track,
                                    int64_t stretch)
{
    const struct run *run = trace_run(moment->trace);
    const enum condition condition = moment->readings[node].condition;
    if (condition == CONDITION_FINISHED || condition == CONDITION_HALTED)
        return (struct link_usage){.known = 1};
    if (condition == CONDITION_BLOCKED && run->nodes.items[node].wait_count > 0 &&
        track < TRACK_BUSES) {
        const uint64_t lanes = run_final_lanes(run, &run->nodes.items[node]);
        return usage_of_span(
            (struct span){.value = (uint8_t)(lanes >> track_bank(track) * TRACK_LANES)});
    }
    if (stretch > 0 && moment->time > 0)
        return trace_link_usage(moment->trace, node, track, MAX(moment->time - stretch, 0),
                                moment->time);
    return usage_of_span(moment_span(moment->trace, node, track, moment->time));
}

/* `first` is TRACK_LINKS or TRACK_BUSES. NaN if it is not known. */
static double share_of(const struct flow_source *source, uint32_t node, enum track first,
                       uint32_t lane)
{
    const struct moment *moment = source->moment;
    const int64_t stretch = source->stretch;
    const enum track track = first + lane / TRACK_LANES;
    struct lane_cache *lanes = &source->caches[node];
    if (lanes->track != track || lanes->time != moment->time || lanes->stretch != stretch) {
        const struct link_usage usage = read_usage(moment, node, track, stretch);
        *lanes = (struct lane_cache){.track = track, .time = moment->time, .stretch = stretch};
        for (int i = 0; i < TRACK_LANES; i++)
            lanes->shares[i] = usage.known > 0 ? (float)usage.busy[i] / (float)usage.known : NAN;
    }
    return lanes->shares[lane % TRACK_LANES];
}

/* The share of the stretch in which both ends were at the link, judged by its first spans.
 * NaN if they hold no detail. */
static double share_at_both_ends(const struct moment *moment, struct net_end sender,
                                 struct net_end receiver, int64_t stretch)
{
    const int64_t from = MAX(moment->time - stretch, 0);
    struct span_cursor outs = trace_seek(moment->trace, sender.node, link_track(sender.link), from);
    struct span_cursor ins =
        trace_seek(moment->trace, receiver.node, link_track(receiver.link), from);
    struct span out = {.end = from}, in = out;
    int64_t time = from, together = 0;
    for (int i = 0; i < MOST_SPANS && time < moment->time; i++) {
        if ((out.end <= time && !trace_next_span(&outs, &out)) ||
            (in.end <= time && !trace_next_span(&ins, &in)) ||
            MAX(out.value, in.value) >= SPAN_OVERVIEW)
            return NAN;
        const int64_t end = MIN(MIN(out.end, in.end), moment->time);
        if (lane_is_on(LANE_OUTPUT(sender.link), out.value) &&
            lane_is_on(LANE_INPUT(receiver.link), in.value))
            together += end - time;
        time = end;
    }
    return time > from ? (double)together / (double)(time - from) : NAN;
}

static enum flow prevailing(double sends, double receives, double transfers)
{
    if (2 * transfers >= MAX(sends, receives))
        return FLOW_TRANSFERRING;
    return sends > receives ? FLOW_SENDING : FLOW_RECEIVING;
}

static enum flow flow_between(const struct flow_source *source, struct net_end sender,
                              struct net_end receiver, bool is_buffered)
{
    if (sender.link >= NET_LINKS || receiver.link >= NET_LINKS)
        return FLOW_UNKNOWN;
    const double out = share_of(source, sender.node, TRACK_LINKS, LANE_OUTPUT(sender.link));
    const double in = share_of(source, receiver.node, TRACK_LINKS, LANE_INPUT(receiver.link));
    const double sends = isnan(out) ? 0 : out, receives = isnan(in) ? 0 : in;
    if (MAX(sends, receives) < LEAST_SHARE)
        return isnan(out) || isnan(in) ? FLOW_UNKNOWN : FLOW_QUIET;
    /* A buffered send does not wait for the receiver, unless the sender is blocked for good. */
    if (is_buffered && source->moment->readings[sender.node].condition != CONDITION_BLOCKED)
        return prevailing(sends, receives, sends);
    /* The ends may have waited in turn, so totals only bound the time that they were together. */
    const double most = MIN(sends, receives), least = sends + receives - 1;
    const enum flow flow = prevailing(sends, receives, most);
    if (flow == prevailing(sends, receives, least))
        return flow;
    const double together = share_at_both_ends(source->moment, sender, receiver, source->stretch);
    return isnan(together) ? FLOW_UNKNOWN : prevailing(sends, receives, MIN(together, most));
}

void flow_read(const struct flow_source *source, const struct net_wire *wire, enum flow flows[2])
{
    flows[0] = flow_between(source, wire->a, wire->b, wire->is_buffered);
    flows[1] = flow_between(source, wire->b, wire->a, wire->is_buffered);
}

static enum flow flow_to_bus(double sends, double awaits, double holds)
{
    if (isnan(sends) || (sends >= LEAST_SHARE && isnan(holds)))
        return FLOW_UNKNOWN;
    if (sends < LEAST_SHARE)
        return FLOW_QUIET;
    if (holds >= MAX(awaits, sends - awaits - holds))
        return FLOW_TRANSFERRING;
    return awaits >= sends - awaits - holds ? FLOW_AWAITING_BUS : FLOW_SENDING;
}

void flow_read_stub(const struct flow_source *source, struct net_end end, enum flow flows[2])
{
    const double sends = share_of(source, end.node, TRACK_LINKS, LANE_OUTPUT(end.link));
    const double receives = share_of(source, end.node, TRACK_LINKS, LANE_INPUT(end.link));
    flows[0] =
        flow_to_bus(sends, share_of(source, end.node, TRACK_BUSES, LANE_AWAITS_LINE(end.link)),
                    share_of(source, end.node, TRACK_BUSES, LANE_HOLDS_LINE(end.link)));
    flows[1] = receives >= LEAST_SHARE ? FLOW_RECEIVING : FLOW_QUIET;
}

const char *flow_name(enum flow flow)
{
    static const char *const names[] = {"quiet",        "waiting to send",     "waiting to receive",
                                        "transferring", "waiting for the bus", "unknown"};
    return names[flow];
}

static void draw_dots(struct canvas *canvas, struct half_wire half, double thickness,
                      uint32_t colour)
{
    const double length = point_distance(half.start, half.end);
    const struct point direction = point_direction(half.start, half.end);
    const int dots = (int)CLAMP(round(length / (thickness * 3)), 1, 200);
    for (int i = 0; i < dots; i++) {
        const struct point dot = point_step(half.start, direction, length * (i + 0.5) / dots);
        canvas_line(canvas, dot, dot, thickness * 1.2, colour);
    }
}

static struct half_wire shifted(struct half_wire half, double distance)
{
    const struct point side = point_turn(point_direction(half.start, half.end));
    return (struct half_wire){point_step(half.start, side, distance),
                              point_step(half.end, side, distance)};
}

/* A solid arrow leaves the sender; an open one points at the receiver; a transfer joins them. A
 * sender that waits for a bus meets a stroke across its way. */
static void draw_arrow(struct canvas *canvas, const struct theme *theme, struct half_wire sender,
                       struct half_wire receiver, enum flow flow, double size)
{
    const double thickness = CLAMP(size * 0.24, 1.4, 3);
    const struct point out = point_direction(sender.start, sender.end);
    const struct point in = point_direction(receiver.end, receiver.start);
    const bool has_arrow = size >= LEAST_ARROW;
    if (flow == FLOW_TRANSFERRING) {
        canvas_line(canvas, sender.start, sender.end, thickness, theme->transferring);
        canvas_line(canvas, receiver.start, receiver.end, thickness, theme->transferring);
        for (int i = 0; has_arrow && i < 2; i++)
            canvas_arrowhead(canvas, i ? receiver.end : sender.end, i ? in : out, size * 1.15,
                             theme->transferring);
    } else if (flow == FLOW_SENDING) {
        const struct point head = point_step(sender.end, out, has_arrow ? -size * 0.3 : 0);
        canvas_line(canvas, sender.start, head, thickness, theme->sending);
        if (has_arrow)
            canvas_arrowhead(canvas, head, out, size, theme->sending);
    } else if (flow == FLOW_AWAITING_BUS) {
        const struct point stop = point_step(sender.end, out, size * 0.35), side = point_turn(out);
        const struct point head = point_step(sender.end, out, has_arrow ? -size * 0.3 : 0);
        canvas_line(canvas, sender.start, head, thickness, theme->awaiting_bus);
        if (has_arrow)
            canvas_arrowhead(canvas, head, out, size, theme->awaiting_bus);
        canvas_line(canvas, point_step(stop, side, -size * 0.55),
                    point_step(stop, side, size * 0.55), thickness, theme->awaiting_bus);
    } else if (flow == FLOW_RECEIVING) {
        const struct point tip = point_step(receiver.start, in, -thickness);
        const struct point back = point_step(tip, in, -size * 0.5);
        canvas_line(canvas, receiver.end, tip, thickness * 0.75, theme->receiving);
        for (int side = -1; has_arrow && side <= 1; side += 2)
            canvas_line(canvas, tip, point_step(back, point_turn(in), side * size * 0.45),
                        thickness * 0.75, theme->receiving);
    }
}

void flow_draw(struct canvas *canvas, const struct theme *theme, const struct half_wire halves[2],
               const enum flow flows[2], double size)
{
    const double thickness = CLAMP(size * 0.18, 1, 2);
    const bool is_unknown = flows[0] == FLOW_UNKNOWN || flows[1] == FLOW_UNKNOWN;
    const bool is_two_way = !is_unknown && flows[0] != FLOW_QUIET && flows[1] != FLOW_QUIET;
    for (int i = 0; i < 2; i++) {
        if (is_unknown)
            draw_dots(canvas, halves[i], thickness, theme->hatch);
        else
            canvas_line(canvas, halves[i].start, halves[i].end, thickness, theme->wire);
    }
    const double lane = is_two_way ? size * 0.6 : 0;
    for (int i = 0; i < 2; i++)
        draw_arrow(canvas, theme, shifted(halves[i], lane), shifted(halves[1 - i], -lane), flows[i],
                   size);
}
