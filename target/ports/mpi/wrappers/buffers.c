#include "buffers.h"

#include "types.h"

#include <errno.h>
#include <unwind.h>

/* No frame is thought to be larger. */
#define LARGEST_FRAME (1U << 30)

/* Of the function that made the call. */
struct frame {
    uintptr_t return_address, bottom, top;
};

/* For each frame, the unwinder gives the address at which it ends below. */
static _Unwind_Reason_Code find_frame(struct _Unwind_Context *context, void *found)
{
    struct frame *frame = found;
    if (frame->bottom) {
        frame->top = _Unwind_GetCFA(context);
        return _URC_NORMAL_STOP;
    }
    if (_Unwind_GetIP(context) == frame->return_address)
        frame->bottom = _Unwind_GetCFA(context);
    return _URC_NO_REASON;
}

static bool locate(struct vpmt_buffer *buffer, const void *return_address, const void *data)
{
    const uintptr_t address = (uintptr_t)data;
    const struct link_map *module = module_at(data);
    if (module) {
        buffer->place = (uint32_t)(address - module->l_addr);
        return module == module_at(return_address);
    }
    struct frame frame = {.return_address = (uintptr_t)return_address};
    if (address - (uintptr_t)&frame < LARGEST_FRAME)
        _Unwind_Backtrace(find_frame, &frame);
    buffer->place = (uint32_t)(address - frame.bottom);
    buffer->frame_bytes = (uint32_t)(frame.top - frame.bottom);
    return address >= frame.bottom && address < frame.top;
}

SLOW void buffers_look_at(struct caller *caller, enum vpmt_direction direction, const void *data,
                          MPI_Count count, MPI_Datatype type)
{
    if (data == MPI_IN_PLACE)
        return;
    const int saved_errno = errno;
    const struct type *known = type_of(type);
    struct vpmt_buffer buffer = {wide(log_now), wide(known->size * (uint64_t)count), caller->site,
                                 known->signature, .element_bytes = (uint32_t)known->size};
    const bool is_variable = known->is_basic && locate(&buffer, caller->return_address, data);
    caller->largest_counts[direction] = is_variable ? count : INT64_MAX;
    if (is_variable && !caller->buffers[direction])
        caller->buffers[direction] = log_extend(rank_log.first, &rank_log.first->facts->buffers,
                                                rank_log.most_buffers, sizeof buffer);
    if (is_variable && caller->buffers[direction])
        *caller->buffers[direction] = buffer;
    errno = saved_errno;
}
