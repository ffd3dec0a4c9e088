#include "functions.h"

#include <dlfcn.h>
#include <dwarf.h>
#include <string.h>

#ifdef DLFO_STRUCT_HAS_EH_DBASE

static int (*find_object)(void *address, struct dl_find_object *result);

bool functions_prepare(void)
{
    find_object = (__typeof__(find_object))dlsym(RTLD_DEFAULT, "_dl_find_object");
    return find_object;
}

static uintptr_t take_pointer(struct bytes *bytes, uint8_t encoding)
{
    const uintptr_t base = (encoding & 0x70) == DW_EH_PE_pcrel ? (uintptr_t)bytes->at : 0;
    const unsigned form = encoding & 7;
    const bool is_signed = encoding & DW_EH_PE_signed;
    if (form == DW_EH_PE_uleb128)
        return base + take_leb(bytes, is_signed);
    return base + take_fixed(bytes,
                             form == DW_EH_PE_udata2   ? 2
                             : form == DW_EH_PE_udata4 ? 4
                                                       : 8,
                             is_signed);
}

/* The CIE or FDE that lies there, less its length. */
static struct bytes open_entry(struct bytes module, const uint8_t *entry)
{
    struct bytes rest = {entry >= module.at && entry < module.end ? entry : module.end, module.end};
    return take_bytes(&rest, take_fixed(&rest, 4, false));
}

/* By the sorted table of .eh_frame_hdr, which all linkers write in the same way. */
static struct bytes find_entry(struct bytes module, const uint8_t *header, uintptr_t address)
{
    static const uint8_t usual[] = {1, DW_EH_PE_pcrel | DW_EH_PE_sdata4, DW_EH_PE_udata4,
                                    DW_EH_PE_datarel | DW_EH_PE_sdata4};
    if (!header || memcmp(header, usual, sizeof usual) != 0)
        return (struct bytes){0};
    const uint32_t count = ((const uint32_t *)header)[2];
    const struct {
        int32_t start, entry;
    } *rows = (const void *)(header + 12);
    size_t low = 0;
    for (size_t high = count; low < high;) {
        const size_t middle = (low + high) / 2;
        if ((uintptr_t)(header + rows[middle].start) <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? open_entry(module, header + rows[low - 1].entry) : (struct bytes){0};
}

/* Gives the encoding of its functions' addresses, or DW_EH_PE_omit if it is not understood. */
static uint8_t read_common(struct function *function, struct bytes entry)
{
    uint8_t encoding = DW_EH_PE_absptr;
    take_bytes(&entry, 5); /* its id and version */
    if (take_byte(&entry) != 'z')
        return DW_EH_PE_omit;
    struct bytes letters = entry;
    while (take_byte(&entry))
        continue;
    function->code_factor = take_leb(&entry, false);
    function->data_factor = take_leb(&entry, true);
    function->return_register = take_byte(&entry);
    struct bytes data = take_bytes(&entry, take_leb(&entry, false));
    for (uint8_t letter; (letter = take_byte(&letters));) {
        if (letter == 'R')
            encoding = take_byte(&data);
        else if (letter == 'P')
            take_pointer(&data, take_byte(&data));
        else if (letter == 'L')
            take_byte(&data);
        function->is_signal_return |= letter == 'S';
    }
    function->common = entry;
    return encoding;
}

struct function function_at(uintptr_t address)
{
    struct dl_find_object found;
    if (find_object((void *)address, &found) != 0)
        return (struct function){0};
    struct function function = {.module = found.dlfo_link_map};
    /* Where an executable's segments lie apart, the range is only that of its code. */
    const struct bytes module = {found.dlfo_map_start, (const uint8_t *)INTPTR_MAX};
    struct bytes entry = find_entry(module, found.dlfo_eh_frame, address);
    if (entry.at == entry.end)
        return function;
    const uint8_t *common = entry.at;
    common -= take_fixed(&entry, 4, false);
    const uint8_t encoding = read_common(&function, open_entry(module, common));
    const uintptr_t start = take_pointer(&entry, encoding);
    const uintptr_t size = take_pointer(&entry, encoding & 0xF);
    take_bytes(&entry, take_leb(&entry, false));
    function.own = entry;
    function.start = encoding != DW_EH_PE_omit && address - start < size ? start : 0;
    return function;
}

#else

bool functions_prepare(void)
{
    return false;
}

struct function function_at(uintptr_t address)
{
    (void)address;
    return (struct function){0};
}

#endif
