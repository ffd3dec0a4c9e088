#include "wrapper.h"

#include "../log/calls.h"
#include "../sampler/sampler.h"
#include "operations.h"
#include "untimely.h"

void call_begin_at(struct call *call, struct thread_log *log, struct caller *caller, enum form form)
{
    call->start = call_enter(log, caller, form == FORM_POLL);
    call->log = log;
    call->caller = caller;
    call->site = caller->site;
    call->form = form;
    call->only_kind = 0;
    call->operations = NULL;
    call->status = NULL;
    call->has_found = call->is_named = false;
    call_lock();
}

bool call_begin(struct call *call, const char *name, enum form form, const void *return_address,
                const void *frame)
{
    struct thread_log *log = log_of_thread();
    struct caller *caller = log ? site_of_call(log, name, return_address, frame) : NULL;
    if (unlikely(!caller)) {
        untimely_check(name, return_address);
        return false;
    }
    if (!log->depth)
        sampler_frame = frame;
    call_begin_at(call, log, caller, form);
    return true;
}

void call_resume(struct call *call)
{
    call_returned(call->log);
    call_lock();
}

int call_end(struct call *call, int result)
{
    operations_finish(call, result);
    call_unlock();
    if (call->form == FORM_POLL && !call->has_found) {
        call_leave_poll(call->log, call->caller, call->start);
        return result;
    }
    if (!call->is_named)
        log_name_time(call->log, VPMT_CALL_OTHER, call->site, call->start);
    call_leave(call->log, call->caller);
    return result;
}
