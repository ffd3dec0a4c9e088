#include "host/collect/sources/serial/status.h"

static bool is_version_1(const uint8_t *message)
{
    return message[VPMT_AT_VERSION] <= 1;
}

bool status_is_whole(const uint8_t *message, size_t size)
{
    return size >= VPMT_STATUS_BYTES_V1 && (is_version_1(message) || size >= VPMT_STATUS_BYTES);
}

struct agent_status status_read(const uint8_t *message)
{
    const uint32_t port = message[VPMT_AT_PORT];
    struct agent_status status = {.id = vpmt_get32(message + VPMT_AT_ID),
                                  .version = message[VPMT_AT_VERSION],
                                  .status = message[VPMT_AT_STATUS],
                                  .frozen = message[VPMT_AT_FROZEN]};
    if (is_version_1(message)) {
        status.port = port < VPMT_NO_LINK_V1 ? port : NET_NONE;
        status.links = message[VPMT_AT_FIRST_BANK] % (1U << VPMT_NO_LINK_V1);
    } else {
        status.port = port < NET_LINKS ? port : NET_NONE;
        status.links = vpmt_get32(message + VPMT_AT_LINKS);
        status.buses = vpmt_get32(message + VPMT_AT_BUSES) & status.links;
        status.mark = vpmt_get32(message + VPMT_AT_MARK);
        status.capabilities = message[VPMT_AT_CAPABILITIES];
    }
    return status;
}
