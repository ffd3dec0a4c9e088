/* Programs' data on a bus. The sender offers, the receiver invites it once its program wants input,
 * the sender sends a piece, and the receiver says how much it has taken and how much more it wants.
 *
 * Only the sender repeats anything, and only its offer, which names the piece that it is unsure of.
 * So no piece comes twice, and a node that has been reset needs no greeting. */
#include "bus_line.h"
#include "internal.h"

enum { ASK_TIME = VPMT_FIRST_USER_KIND + 0x10, TELL_TIME, OFFER, INVITE, PIECE, TAKEN };

/* Members go by their index in the bus's list. */
struct header {
    uint8_t kind, from, to;
    uint8_t number; /* of a piece; 0 for none */
    uint8_t taken, wanted;
    uint8_t has_more; /* the output goes on after this piece */
};

#define PIECE_BYTES 128U
#define SYNC_ROUNDS 8U
#define FIRST_PATIENCE_MS 80U
#define MOST_PATIENCE_MS 800U
#define INVITATION_LIFE (200 * VPMT_MILLISECOND)

struct member {
    uint8_t is_waiting, offered; /* it has output for us, and is unsure of that piece */
    uint8_t number, taken;       /* its last piece, and the bytes of it that we took */
    uint8_t has_asked_time;
};

static struct bus_link {
    struct vpmt_line line;
    const struct vpmt_bus *bus;
    uint32_t self, last_speaker;
    uint32_t sync_rounds; /* still to do */
    uint64_t retry_at;
    uint32_t patience_ms;

    const uint8_t *output;
    size_t output_left;
    uint32_t receiver, wanted; /* the bytes that it has invited */
    uint8_t number, unsure;
    enum vpmt_bus_use use;

    uint8_t *input;
    size_t input_left;
    uint32_t sender; /* the last that was invited, or that a piece was taken from */
    int is_bound;    /* to that one, until an output and an input end together */
    uint64_t invited_until;

    struct member members[VPMT_BUS_MEMBERS];
} links[VPMT_NODE_BUSES > 0 ? VPMT_NODE_BUSES : 1];

static struct bus_link *on_link(uint32_t link)
{
    struct bus_link *self = links;
    for (const struct vpmt_bus *bus = vpmt_this.setup->config.buses; bus->link != link; bus++)
        self++;
    return self;
}

static uint32_t index_of(const struct vpmt_bus *bus, uint32_t id)
{
    uint32_t index = 0;
    while (bus->members[index] != id)
        index++;
    return index;
}

static void send(struct bus_link *self, struct header header, const void *bytes, size_t size)
{
    struct vpmt_frame frame;
    header.from = (uint8_t)self->self;
    __builtin_memcpy(VPMT_MESSAGE(&frame), &header, sizeof header);
    if (size > 0)
        __builtin_memcpy(VPMT_MESSAGE(&frame) + sizeof header, bytes, size);
    vpmt_agent_queue(&vpmt_this.agent, self->bus->link, frame.bytes,
                     vpmt_frame_seal(&frame, sizeof header + size));
}

/* ---- Sending ---- */

static void set_use(struct bus_link *self, enum vpmt_bus_use use)
{
    if (use != self->use)
        vpmt_runtime_bus(&vpmt_this.runtime, self->bus->link, self->use = use);
}

/* Each node waits a little longer than the last, so that two that have collided do not again. */
static void retry_later(struct bus_link *self)
{
    self->patience_ms =
        (uint32_t)vpmt_least(self->patience_ms + FIRST_PATIENCE_MS, MOST_PATIENCE_MS);
    self->retry_at = self->line.now + (self->patience_ms + 3 * self->self) * VPMT_MILLISECOND;
}

static void retry_now(struct bus_link *self)
{
    self->retry_at = self->patience_ms = 0;
}

static void send_output(struct bus_link *self)
{
    struct header header = {.kind = OFFER, .to = (uint8_t)self->receiver, .number = self->unsure};
    const size_t size = vpmt_least(self->output_left, self->wanted);
    if (size > 0) {
        header.kind = PIECE;
        header.number = self->unsure = self->number = (uint8_t)(self->number % UINT8_MAX + 1);
        header.has_more = size < self->output_left;
        self->wanted = 0;
        set_use(self, VPMT_BUS_SENDING);
    }
    send(self, header, self->output, size);
    retry_later(self);
}

static void take_answer(struct bus_link *self, const struct header *header)
{
    if (!self->output_left || header->from != self->receiver || header->number != self->unsure)
        return;
    const size_t size = vpmt_least(header->taken, self->output_left);
    self->unsure = 0;
    if (size > 0) {
        self->output += size;
        self->output_left -= size;
        set_use(self, VPMT_BUS_UNUSED);
        vpmt_runtime_moved(&vpmt_this.runtime, VPMT_SENT, self->bus->link, size);
    }
    self->wanted = self->output_left ? (uint32_t)vpmt_least(header->wanted, PIECE_BYTES) : 0;
    set_use(self, self->wanted ? VPMT_BUS_WAITING : VPMT_BUS_UNUSED);
    retry_now(self);
}

void vpmt_bus_link_output(uint32_t link, uint32_t peer, const void *data, size_t size)
{
    struct bus_link *self = on_link(link);
    self->output = data;
    self->output_left = size;
    self->receiver = index_of(self->bus, peer);
    retry_now(self);
}

/* ---- Receiving ---- */

static uint8_t wanted_from(const struct bus_link *self, uint32_t index)
{
    if (vpmt_this.runtime.status != VPMT_STARTED || (self->is_bound && index != self->sender))
        return 0;
    return (uint8_t)vpmt_least(self->input_left, PIECE_BYTES);
}

static void invite(struct bus_link *self, uint32_t index)
{
    self->sender = index;
    self->invited_until = self->line.now + INVITATION_LIFE;
    self->members[index].is_waiting = 0;
    send(self,
         (struct header){.kind = INVITE,
                         .to = (uint8_t)index,
                         .number = self->members[index].offered,
                         .wanted = wanted_from(self, index)},
         NULL, 0);
}

/* They take turns. An invitation lapses, in case its member has died. */
static int invite_next(struct bus_link *self)
{
    const uint32_t count = self->bus->member_count;
    for (uint32_t step = 1; step <= count && self->line.now >= self->invited_until; step++) {
        const uint32_t index = (self->sender + step) % count;
        if (self->members[index].is_waiting && wanted_from(self, index)) {
            invite(self, index);
            return 1;
        }
    }
    return 0;
}

static void confirm(struct bus_link *self, uint32_t index)
{
    const struct member *member = &self->members[index];
    send(self,
         (struct header){.kind = TAKEN,
                         .to = (uint8_t)index,
                         .number = member->number,
                         .taken = member->taken,
                         .wanted = self->is_bound ? wanted_from(self, index) : 0},
         NULL, 0);
}

static void take_offer(struct bus_link *self, const struct header *header)
{
    struct member *member = &self->members[header->from];
    if (header->number && header->number == member->number) {
        confirm(self, header->from);
        return;
    }
    member->number = 0;
    member->offered = header->number;
    member->is_waiting = 1;
    if (header->from == self->sender)
        self->invited_until = 0;
    invite_next(self);
    if (vpmt_bus_link_has_input(self->bus->link))
        vpmt_runtime_offered(&vpmt_this.runtime, self->bus->link);
}

static void take_piece(struct bus_link *self, const struct header *header, const uint8_t *bytes,
                       size_t given)
{
    struct member *member = &self->members[header->from];
    const size_t size = vpmt_least(given, wanted_from(self, header->from));
    if (size == 0) {
        take_offer(self, header);
        return;
    }
    __builtin_memcpy(self->input, bytes, size);
    self->input += size;
    self->input_left -= size;
    self->is_bound = self->input_left > 0 || size < given || header->has_more;
    self->sender = header->from;
    self->invited_until = 0;
    member->is_waiting = 0;
    member->number = header->number;
    member->taken = (uint8_t)size;
    vpmt_runtime_sender(&vpmt_this.runtime, self->bus->link, self->bus->members[header->from]);
    vpmt_runtime_moved(&vpmt_this.runtime, VPMT_RECEIVED, self->bus->link, size);
    confirm(self, header->from);
}

void vpmt_bus_link_input(uint32_t link, void *data, size_t size)
{
    struct bus_link *self = on_link(link);
    self->input = data;
    self->input_left = size;
}

int vpmt_bus_link_has_input(uint32_t link)
{
    const struct bus_link *self = on_link(link);
    for (uint32_t index = 0; index < self->bus->member_count; index++)
        if (self->members[index].is_waiting && (!self->is_bound || index == self->sender))
            return 1;
    return 0;
}

/* ---- Before the program starts, each member compares its clock with the first. ---- */

static void ask_time(struct bus_link *self)
{
    struct vpmt_sync sync = {0};
    if (vpmt_this.agent.monitor)
        vpmt_sync_ask(vpmt_this.agent.monitor, &sync);
    send(self, (struct header){.kind = ASK_TIME}, &sync, sizeof sync);
    retry_later(self);
}

/* In TELL_TIME, `number` says whether the first member has a monitor. */
static void take_time(struct bus_link *self, const struct header *header, const uint8_t *bytes)
{
    vpmt_monitor *monitor = vpmt_this.agent.monitor;
    struct vpmt_sync sync;
    __builtin_memcpy(&sync, bytes, sizeof sync);
    if (header->kind == ASK_TIME) {
        self->members[header->from].has_asked_time = 1;
        if (monitor)
            vpmt_sync_answer(monitor, self->bus->link, &sync);
        send(self,
             (struct header){.kind = TELL_TIME, .to = header->from, .number = monitor != NULL},
             &sync, sizeof sync);
    } else if (self->sync_rounds > 0) {
        if (monitor && header->number)
            vpmt_sync_take(monitor, self->bus->link, VPMT_SYNC_BEFORE, &sync);
        self->sync_rounds--;
        retry_now(self);
    }
}

int vpmt_bus_link_has_met(uint32_t link)
{
    const struct bus_link *self = on_link(link);
    for (uint32_t index = 1; self->self == 0 && index < self->bus->member_count; index++)
        if (!self->members[index].has_asked_time)
            return 0;
    return self->sync_rounds == 0;
}

/* ---- The line ---- */

/* A node that is about to restart must not meet one that has. */
static int takes_part(void)
{
    return !vpmt_this.keeps_log && !vpmt_this.agent.was_rearmed;
}

void vpmt_bus_link_open(uint32_t link)
{
    struct bus_link *self = on_link(link);
    self->bus = &vpmt_this.setup->config.buses[self - links];
    self->self = index_of(self->bus, vpmt_this.setup->config.id);
    self->sync_rounds = self->self == 0 ? 0 : SYNC_ROUNDS;
    vpmt_line_open(&self->line, link);
}

void vpmt_bus_link_deliver(uint32_t link, const uint8_t *message, size_t size)
{
    struct bus_link *self = on_link(link);
    struct header header;
    if (size < sizeof header || !takes_part())
        return;
    __builtin_memcpy(&header, message, sizeof header);
    message += sizeof header;
    size -= sizeof header;
    if (header.from >= self->bus->member_count)
        return;
    if (header.kind == ASK_TIME || header.kind == OFFER || header.kind == PIECE)
        self->last_speaker = header.from;
    if (header.to != self->self)
        return;
    if (header.kind == OFFER)
        take_offer(self, &header);
    else if (header.kind == PIECE)
        take_piece(self, &header, message, size);
    else if ((header.kind == INVITE || header.kind == TAKEN) &&
             vpmt_this.runtime.status == VPMT_STARTED)
        take_answer(self, &header);
    else if ((header.kind == ASK_TIME || header.kind == TELL_TIME) &&
             size == sizeof(struct vpmt_sync))
        take_time(self, &header, message);
}

void vpmt_bus_link_feed(uint32_t link, uint8_t byte)
{
    vpmt_line_feed(&on_link(link)->line, byte);
}

/* Says whether there was anything to send. */
static int speak(struct bus_link *self)
{
    const enum vpmt_status status = vpmt_this.runtime.status;
    const int is_due = self->line.now >= self->retry_at;
    if (invite_next(self))
        return 1;
    if (is_due && status == VPMT_BOOTING && self->sync_rounds > 0)
        ask_time(self);
    else if (is_due && status == VPMT_STARTED && self->output_left > 0)
        send_output(self);
    else
        return 0;
    return 1;
}

/* The turns go round from the member after the last that spoke unasked. */
void vpmt_bus_link_tick(uint32_t link, uint64_t now)
{
    struct bus_link *self = on_link(link);
    const uint32_t count = self->bus->member_count;
    vpmt_line_tick(&self->line, now);
    if (takes_part() &&
        vpmt_line_is_free(&self->line, (self->self + count - self->last_speaker - 1) % count) &&
        speak(self))
        self->last_speaker = self->self;
}

void vpmt_bus_link_send_queued(uint32_t link)
{
    struct bus_link *self = on_link(link);
    vpmt_line_send(&self->line);
    if (vpmt_this.runtime.status != VPMT_STARTED ||
        (self->use == VPMT_BUS_SENDING && !self->line.port.is_driving &&
         !self->line.port.port.queued))
        set_use(self, VPMT_BUS_UNUSED);
}
