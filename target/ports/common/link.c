/* Programs' data on the wires. One numbered piece is under way in each direction. The receiver
 * holds it until its program has taken all of it, and only then answers; the sender repeats it
 * until that answer comes.
 *
 * A node says hello until it is welcomed, and sends and accepts no data before that. So all its
 * hellos precede its data, and a hello can always start the numbering afresh. */
#include "internal.h"

enum { HELLO = VPMT_FIRST_USER_KIND, WELCOME, PIECE, TAKEN };
enum { AT_NUMBER = 1, AT_BYTES, PIECE_BYTES = 128 };

#define FIRST_PATIENCE_MS 50U
#define MOST_PATIENCE_MS 800U

static struct link {
    uint64_t retry_at;
    uint32_t patience_ms;
    enum vpmt_neighbour_state neighbour;

    const uint8_t *output;
    size_t output_left;

    uint8_t *input;
    size_t input_left;
    uint8_t held[PIECE_BYTES];
    size_t held_size, held_taken;

    uint8_t output_number, input_number;
} links[VPMT_LINKS];

static void send(uint32_t link, uint8_t kind, uint8_t number, const uint8_t *bytes, size_t size)
{
    struct vpmt_frame frame;
    uint8_t *message = VPMT_MESSAGE(&frame);
    message[0] = kind;
    message[AT_NUMBER] = number;
    for (size_t i = 0; i < size; i++)
        message[AT_BYTES + i] = bytes[i];
    vpmt_agent_queue(&vpmt_this.agent, link, frame.bytes, vpmt_frame_seal(&frame, AT_BYTES + size));
}

/* Sends the hello or the piece that has had no answer yet. */
static void offer(uint32_t link, uint32_t patience_ms)
{
    struct link *self = &links[link];
    if (self->neighbour == VPMT_NOT_MET)
        send(link, HELLO, 0, NULL, 0);
    else if (self->output_left)
        send(link, PIECE, self->output_number, self->output,
             vpmt_least(self->output_left, PIECE_BYTES));
    self->patience_ms = patience_ms;
    self->retry_at = vpmt_uptime() + patience_ms * VPMT_MILLISECOND;
}

static int is_in_use(uint32_t link)
{
    return link < VPMT_LINKS && vpmt_this.setup->config.peers[link] != VPMT_NO_PEER &&
           !vpmt_this.keeps_log;
}

void vpmt_link_retry(uint32_t link, uint64_t now)
{
    const struct link *self = &links[link];
    if (is_in_use(link) && now >= self->retry_at && !vpmt_this.agent.ports[link]->queued)
        offer(link, (uint32_t)vpmt_least(self->patience_ms + FIRST_PATIENCE_MS, MOST_PATIENCE_MS));
}

static void hand_over(uint32_t link)
{
    struct link *self = &links[link];
    const size_t size = vpmt_least(self->input_left, self->held_size - self->held_taken);
    if (size == 0 || vpmt_this.runtime.status != VPMT_STARTED)
        return;
    for (size_t i = 0; i < size; i++)
        *self->input++ = self->held[self->held_taken++];
    self->input_left -= size;
    vpmt_runtime_moved(&vpmt_this.runtime, VPMT_RECEIVED, link, size);
    if (self->held_taken == self->held_size) {
        self->held_size = self->held_taken = 0;
        send(link, TAKEN, self->input_number++, NULL, 0);
    }
}

static void take_piece(uint32_t link, const uint8_t *message, size_t size)
{
    struct link *self = &links[link];
    if (message[AT_NUMBER] != self->input_number) {
        send(link, TAKEN, (uint8_t)(self->input_number - 1), NULL, 0);
    } else if (self->held_size == 0 && size <= AT_BYTES + PIECE_BYTES) {
        for (size_t i = AT_BYTES; i < size; i++)
            self->held[self->held_size++] = message[i];
        hand_over(link);
        if (self->held_size)
            vpmt_runtime_offered(&vpmt_this.runtime, link);
    }
}

static void take_answer(uint32_t link, uint8_t number)
{
    struct link *self = &links[link];
    const size_t size = vpmt_least(self->output_left, PIECE_BYTES);
    if (size == 0 || number != self->output_number)
        return;
    self->output += size;
    self->output_left -= size;
    self->output_number++;
    vpmt_runtime_moved(&vpmt_this.runtime, VPMT_SENT, link, size);
    offer(link, FIRST_PATIENCE_MS);
}

/* Re-arming reaches the nodes one by one, and one that has restarted must not join the old run. */
static int awaits_restart(void)
{
    vpmt_monitor *monitor = vpmt_this.agent.monitor;
    return vpmt_this.agent.was_rearmed ||
           (monitor && monitor->collected && vpmt_this.runtime.status != VPMT_BOOTING);
}

static void take_hello(uint32_t link)
{
    struct link *self = &links[link];
    if (awaits_restart())
        return;
    self->output_number = self->input_number = 0;
    self->held_size = self->held_taken = 0;
    send(link, WELCOME, vpmt_this.agent.monitor != NULL, NULL, 0);
    offer(link, FIRST_PATIENCE_MS);
}

void vpmt_link_deliver(uint32_t link, const uint8_t *message, size_t size)
{
    if (!is_in_use(link) || size < AT_BYTES)
        return;
    if (message[0] == HELLO) {
        take_hello(link);
    } else if (links[link].neighbour == VPMT_NOT_MET) {
        if (message[0] == WELCOME) {
            links[link].neighbour = message[AT_NUMBER] ? VPMT_MET_MONITORED : VPMT_MET_UNMONITORED;
            offer(link, FIRST_PATIENCE_MS);
        }
    } else if (message[0] == PIECE) {
        take_piece(link, message, size);
    } else if (message[0] == TAKEN) {
        take_answer(link, message[AT_NUMBER]);
    }
}

enum vpmt_neighbour_state vpmt_link_neighbour(uint32_t link)
{
    return links[link].neighbour;
}

void vpmt_link_output(uint32_t link, const void *data, size_t size)
{
    links[link].output = data;
    links[link].output_left = size;
    offer(link, FIRST_PATIENCE_MS);
}

void vpmt_link_input(uint32_t link, void *data, size_t size)
{
    links[link].input = data;
    links[link].input_left = size;
    hand_over(link);
}

int vpmt_link_has_input(uint32_t link)
{
    return links[link].held_size > 0;
}
