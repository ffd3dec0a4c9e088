/* Frames. A zero ends whatever came before, so a receiver is back in step at the next frame. */
#include <vpmt/wire.h>

#define CRC_BYTES 4U

/* Two bits at a time, which keeps the table small. */
static uint32_t crc32(const uint8_t *bytes, size_t size)
{
    static const uint32_t remainders[4] = {0x00000000, 0x76DC4190, 0xEDB88320, 0x9B64C2B0};
    uint32_t crc = UINT32_MAX;
    while (size-- > 0) {
        crc ^= *bytes++;
        for (int step = 0; step < 4; step++)
            crc = crc >> 2 ^ remainders[crc & 3];
    }
    return ~crc;
}

/* Byte 1, and each zero after it, becomes the distance to the next zero. */
size_t vpmt_frame_seal(struct vpmt_frame *frame, size_t size)
{
    uint8_t *bytes = frame->bytes;
    vpmt_put32(VPMT_MESSAGE(frame) + size, crc32(VPMT_MESSAGE(frame), size));
    size_t next_zero = size + VPMT_FRAME_OVERHEAD - 1;
    bytes[0] = bytes[1] = bytes[next_zero] = 0;
    for (size_t at = next_zero - 1; at > 0; at--) {
        if (bytes[at] == 0) {
            bytes[at] = (uint8_t)(next_zero - at);
            next_zero = at;
        }
    }
    return size + VPMT_FRAME_OVERHEAD;
}

size_t vpmt_frame_feed(struct vpmt_frame *frame, uint8_t byte)
{
    const size_t end = frame->fill + 1;
    if (byte != 0) {
        if (end < VPMT_FRAME_BYTES)
            frame->bytes[++frame->fill] = byte;
        return 0;
    }
    frame->fill = 0;
    if (end < VPMT_FRAME_OVERHEAD || end == VPMT_FRAME_BYTES)
        return 0;
    size_t at = 1;
    while (at < end) {
        const size_t distance = frame->bytes[at];
        frame->bytes[at] = 0;
        at += distance;
    }
    const size_t size = end - 2 - CRC_BYTES;
    const uint8_t *message = VPMT_MESSAGE(frame);
    return at == end && vpmt_get32(message + size) == crc32(message, size) ? size : 0;
}
