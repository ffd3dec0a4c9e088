/* A region with stacks and a profile, unwound with a real image. The input is the region, a byte
 * that says how it is read, and then a .places file, or what a node gives for any stack, for its
 * registers and for their description. */
#include "base/process.h"
#include "base/text.h"
#include "host/collect/region/places.h"
#include "host/collect/region/read.h"
#include "host/collect/symbols/images.h"
#include "host/collect/symbols/stacks.h"
#include "host/collect/symbols/step.h"
#include "host/trace/file/bytes.h"
#include "tests/fuzz/peer.h"
#include "tests/fuzz/stacked.h"
#include "tests/fuzz/steps.h"

#include <vpmt/agent.h>
#include <zlib.h>

enum { IS_RISCV = 1, BY_AGENT = 2, IS_SIMULATED = 4, BY_PROBE = 8, DESCRIBES_REGISTERS = 16 };
enum { RAM = 0x20000000, REGION = RAM + 0x10000 };

static struct images images[2];
static struct stacked_node node, sound_node;
static struct buffer tail;
static struct vpmt_agent agent;
static uint8_t chosen_way;

static void link_image(const char *path, const char *compiler, struct images *set)
{
    struct buffer said = {0};
    int exit_code;
    const struct phrase script = phrase(
        "%s -O2 -g -ffreestanding -nostdlib -T \"$0/bare.ld\" \"$0/frames.c\" \"$0/start.c\" "
        "-Wl,--defsym=flash=0,--defsym=ram=0x20000000 -lgcc -o %s",
        compiler, path);
    require(process_run((const char *[]){"sh", "-c", script.text,
                                         source_path("tests/e2e/programs/bare"), NULL},
                        &said, &exit_code, &why) &&
            exit_code == 0 && images_add_given(set, &(struct option_list){{path}, 1}, &why));
    buffer_free(&said);
}

static void sow_node(uint8_t way, const void *bytes, size_t size)
{
    struct buffer seed = {0};
    buffer_add(&seed, &sound_node, sizeof sound_node);
    buffer_add(&seed, &way, 1);
    buffer_add(&seed, bytes, size);
    sow(seed.data, seed.size);
    buffer_free(&seed);
}

static void sow_places(uint8_t way, struct resolver *resolver, const char *path)
{
    struct stack_table stacks = {0};
    struct names texts = {0};
    struct places places = {&stacks, .texts = &texts};
    struct region region = {.bytes = (uint8_t *)&sound_node};
    struct buffer bytes = {0};
    require(region_read_header(&region.header, region.bytes, STACKED_BYTES, &why) == REGION_FOUND);
    stacks_name_profile(&places, resolver, path, &region);
    places.node = (uint32_t)stacks.frames.count;
    require(places.node && stack_list_set(&places.tasks, 1, 2));
    places_write(&bytes, &places, &region.header);
    sow_node(way, bytes.data, bytes.size);
    sow_node(way | BY_AGENT | IS_SIMULATED, bytes.data, bytes.size);
    buffer_free(&bytes);
    places_free(&places);
    stack_table_free(&stacks);
    names_free(&texts);
}

/* The stacks are full of return addresses, with now and then an exception's. */
static void sow_chip(uint8_t way, const char *path)
{
    struct resolver resolver = {0};
    const struct code *code = resolver_code(&resolver, path);
    uint32_t words[STACKED_WORDS], address = code->is_thumb;
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        do
            address = (address + 2) % 0x1000;
        while (!step_call_of(code, address));
        words[i] = i % 9 == 4 && code->is_thumb ? 0xFFFFFFFD : address;
    }
    stacked_run(&sound_node, code->is_thumb ? VPMT_CHIP_CORTEX_M : VPMT_CHIP_RISCV, words);
    sow_node(way, "", 0);
    sow_node(way | BY_AGENT, words, sizeof words);
    sow_node(way | BY_PROBE, words, sizeof words);
    sow_places(way, &resolver, path);
    ((vpmt_monitor *)&sound_node)->directory[VPMT_SECTION_STACKS] = 0;
    sow_node(way | BY_PROBE, words, sizeof words);
    static const char xml[] = "<xi:include href='a'/><reg name='pc' regnum='15' bitsize='32'/>";
    sow_node(way | BY_PROBE | DESCRIBES_REGISTERS, xml, sizeof xml);
    resolver_free(&resolver);
}

void fuzz_sow(void)
{
    link_image("arm.elf", "arm-none-eabi-gcc -mthumb -mcpu=cortex-m3", &images[0]);
    link_image("riscv.elf", "riscv64-unknown-elf-gcc -misa-spec=2.2 -march=rv32imac -mabi=ilp32",
               &images[IS_RISCV]);
    sow_chip(0, "arm.elf");
    sow_chip(IS_RISCV, "riscv.elf");
}

static int serve_tail(struct vpmt_agent *asked, uint32_t stack, uint32_t offset, uint8_t *bytes,
                      uint32_t count)
{
    (void)asked, (void)stack;
    return offset + count <= tail.size && memcpy(bytes, buffer_text(&tail) + offset, count);
}

/* The agent trusts its region, so it gets a sound one, and its replies are replaced. */
static void answer(struct bytes request)
{
    struct vpmt_frame asked = {0}, reply = {0};
    for (size_t i = 0; i < request.size; i++)
        vpmt_frame_feed(&asked, request.data[i]);
    vpmt_agent_feed(&agent, VPMT_HOST_PORT, request.data, request.size);
    for (uint8_t byte; vpmt_agent_poll(&agent, VPMT_HOST_PORT, &byte, 1);) {
        const size_t size = vpmt_frame_feed(&reply, byte);
        if (size > VPMT_AT_DATA && *VPMT_MESSAGE(&reply) == VPMT_REPLY_DATA)
            memcpy(VPMT_MESSAGE(&reply) + VPMT_AT_DATA,
                   (uint8_t *)&node + vpmt_get32(VPMT_MESSAGE(&asked) + VPMT_AT_OFFSET),
                   size - VPMT_AT_DATA);
        if (size > 0)
            peer_say(reply.bytes, vpmt_frame_seal(&reply, size));
    }
}

static void add_hex(struct buffer *reply, const void *bytes, size_t size, size_t at, size_t count)
{
    for (; at < size && count > 0; at++, count--)
        buffer_printf(reply, "%02x", ((const uint8_t *)bytes)[at]);
}

static void add_memory(struct buffer *reply, const char *request)
{
    char *rest;
    const size_t address = strtoul(request, &rest, 16), count = strtoul(rest + 1, NULL, 16);
    if (address - REGION < sizeof node)
        add_hex(reply, &node, sizeof node, address - REGION, count);
    else if (address - RAM < REGION - RAM)
        add_hex(reply, tail.data, tail.size, address % 0x1000, count);
    if (reply->size == 0)
        buffer_add_text(reply, "E01");
}

static void answer_as_probe(struct bytes request)
{
    const char *text = (const char *)request.data;
    struct buffer reply = {0};
    if (text[0] != '$')
        return;
    if (text[1] == 'm')
        add_memory(&reply, text + 2);
    else if (text[1] == 'g' || text[1] == 'p')
        add_hex(&reply, tail.data, tail.size, 0, 4 * (UNWIND_REGISTERS + 1));
    else if (text[1] != 'q')
        buffer_add_text(&reply, text[1] == '?' ? "S02" : "OK");
    else if (text[2] != 'X')
        buffer_add_text(&reply, "PacketSize=800;qXfer:features:read+");
    else if (chosen_way & DESCRIBES_REGISTERS)
        buffer_printf(&reply, "l%s", buffer_text(&tail));
    else
        buffer_printf(&reply,
                      "l<reg name='pc' regnum='%d' bitsize='32'/><reg name='%s' bitsize='32'/>",
                      chosen_way & IS_RISCV ? 32 : 15, chosen_way & IS_RISCV ? "mepc" : "psp");
    peer_say_packet(&reply);
    buffer_free(&reply);
}

static const char *offer_node(uint8_t way)
{
    static struct vpmt_agent_port port;
    struct vpmt_region *region = (struct vpmt_region *)&node;
    region->config.options |= way & IS_SIMULATED ? VPMT_SIMULATED : 0;
    region->check = vpmt_config_check(&region->config);
    stacked_mend(&node);
    if (tail.size > PLACES_HEADER_BYTES && places_size((uint8_t *)tail.data) == tail.size)
        store_fixed(
            (uint8_t *)tail.data + PLACES_HEADER_BYTES - 4,
            crc32_z(0, (uint8_t *)tail.data + PLACES_HEADER_BYTES, tail.size - PLACES_HEADER_BYTES),
            4);
    if (way & BY_PROBE) {
        chosen_way = way;
        peer_begin(answer_as_probe);
        return "gdb:";
    }
    if (!(way & BY_AGENT)) {
        save("node.bin", &node, sizeof node);
        save("node.places", buffer_text(&tail), tail.size);
        return "node.bin";
    }
    port = (struct vpmt_agent_port){0};
    agent = (struct vpmt_agent){(vpmt_monitor *)&sound_node, .ports = {[VPMT_HOST_PORT] = &port},
                                .read_stack = serve_tail};
    peer_begin(answer);
    return "tcp:";
}

void fuzz_try(struct bytes input)
{
    const struct bytes region = take(&input, sizeof node);
    const uint8_t way = take_byte(&input);
    memset(&node, 0, sizeof node);
    memcpy(&node, region.data, region.size);
    buffer_clear(&tail);
    buffer_add(&tail, input.data, input.size);
    try_trace(collect_peer(
        offer_node(way),
        (struct source_options){.images = &images[way & IS_RISCV], .address = REGION}, NULL));
}
