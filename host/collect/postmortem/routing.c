#include "host/collect/postmortem/routing.h"

#include "host/collect/postmortem/code.h"

/* The routers keep these words just below the program. The first two point to tables of blocks. */
#define INPUT_TABLE 0x80000088U
#define OUTPUT_TABLE 0x8000008CU
#define LINK_COUNT 0x80000090U
#define HOST_REPLIES 0x80000094U
#define HOST_REQUESTS 0x80000098U

/* The words of a block, after that of its channel. */
enum { ROUTINE = 1, BYTES_LEFT = 3, STATE = 4, OUTPUT_HEADER = 5, INPUT_HEADER = 9 };

/* An output's state once the far end has asked for a packet. */
enum { WAS_ASKED = 120 };

static uint32_t word_of(const struct stopped_chip *chip, uint32_t block, uint32_t index)
{
    uint32_t word;
    return inmos_read_word(&chip->memory, block + 4 * index, &word) ? word : 0;
}

static bool is_address(const struct stopped_chip *chip, uint32_t address)
{
    return range_holds((struct address_range){VPMT_T414_MEMSTART, chip->top}, address);
}

/* A header starts with its size, and follows the number of the link on which it leaves. */
static bool read_header(const struct stopped_chip *chip, uint32_t header, struct virtual_link *link)
{
    const struct inmos_memory *memory = &chip->memory;
    uint8_t front[2], tail[2];
    if (!is_address(chip, header) || !memory->read(memory->context, header - 1, front, 2) ||
        !memory->read(memory->context, header + front[1] - 1, tail, 2))
        return false;
    link->link = front[0];
    link->header_size = front[1];
    link->header_tail = tail[0] | (uint32_t)tail[1] << 8;
    return link->link < VPMT_T_LINKS && link->header_size > 0;
}

static bool read_link(const struct stopped_chip *chip, uint32_t index, struct virtual_link *link)
{
    const uint32_t input = word_of(chip, word_of(chip, INPUT_TABLE, 0), index);
    const uint32_t output = word_of(chip, word_of(chip, OUTPUT_TABLE, 0), index);
    const uint32_t header = word_of(chip, input, INPUT_HEADER);
    *link = (struct virtual_link){
        input, output, .is_sending = word_of(chip, output, BYTES_LEFT) != 0,
        .was_asked = word_of(chip, output, STATE) == WAS_ASKED,
        .holds_packet = word_of(chip, input, STATE) != 0 && word_of(chip, input, BYTES_LEFT) == 0};
    return input != output && is_address(chip, word_of(chip, input, ROUTINE)) &&
           is_address(chip, word_of(chip, output, ROUTINE)) &&
           word_of(chip, output, OUTPUT_HEADER) == header && read_header(chip, header, link);
}

bool routing_find(struct postmortem_routing *routing, const struct stopped_chip *chip)
{
    const uint32_t count = word_of(chip, LINK_COUNT, 0);
    for (uint32_t i = 0; count <= MOST_VIRTUAL_LINKS && i < count; i++) {
        struct virtual_link link;
        if (!read_link(chip, i, &link)) {
            routing->links.count = 0;
            return true;
        }
        if (!array_push(&routing->links, link))
            return false;
    }
    const uint32_t replies = word_of(chip, HOST_REPLIES, 0) & ~1U;
    const uint32_t requests = word_of(chip, HOST_REQUESTS, 0) & ~1U;
    if (routing->links.count > 0 && is_address(chip, replies) && is_address(chip, requests)) {
        routing->host_replies = replies;
        routing->host_requests = requests;
    }
    return true;
}

/* The routine's next act is to load the priority at which it was called. */
bool routing_has_raised(const struct postmortem_routing *routing, const struct inmos_memory *memory,
                        const struct process *process, uint32_t channel)
{
    struct opcode next;
    return !process->is_alt && postmortem_find_virtual(routing, channel) != NET_NONE &&
           code_read(memory, process->iptr, &next) && next.function == VPMT_T_LDL &&
           process_slot(memory, process->wptr + 4 * next.operand, 0) == 1;
}
