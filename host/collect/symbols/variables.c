#include "host/collect/symbols/variables.h"

#include <dwarf.h>

/* On x86-64, where the frame pointer lies below the return address and the saved one. A frame that
 * is based on the stack pointer is of no use, since that moves as arguments are pushed. */
#define FRAME_POINTER DW_OP_reg6
#define ABOVE_FRAME_POINTER 16

#define MOST_BLOCKS 64U /* within each other */

struct search {
    struct data_address data;
    bool has_base;
    int64_t base; /* of the frame, from the stack pointer */
    struct variable found;
    unsigned count;
};

/* NULL unless the place is one operation, wherever the code is. */
static const Dwarf_Op *only_operation(Dwarf_Die *entry, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Op *operations;
    size_t count;
    return dwarf_attr(entry, name, &attribute) && dwarf_whatform(&attribute) == DW_FORM_exprloc &&
                   dwarf_getlocation(&attribute, &operations, &count) == 0 && count == 1
               ? operations
               : NULL;
}

static void find_base(struct search *search, Dwarf_Die *function)
{
    const Dwarf_Op *base = only_operation(function, DW_AT_frame_base);
    GElf_Ehdr header;
    const bool is_x86 = gelf_getehdr(dwarf_getelf(dwarf_cu_getdwarf(function->cu)), &header) &&
                        header.e_machine == EM_X86_64;
    search->has_base =
        base && (base->atom == DW_OP_call_frame_cfa || (is_x86 && base->atom == FRAME_POINTER));
    if (search->has_base)
        search->base = (int64_t)search->data.frame_bytes -
                       (base->atom == FRAME_POINTER ? ABOVE_FRAME_POINTER : 0);
}

/* Without its qualifiers and other names. */
static bool type_of(Dwarf_Die *entry, Dwarf_Die *type)
{
    Dwarf_Attribute attribute;
    return dwarf_formref_die(dwarf_attr_integrate(entry, DW_AT_type, &attribute), type) &&
           dwarf_peel_type(type, type) == 0;
}

static void describe_elements(struct variable *variable, Dwarf_Die type)
{
    for (int depth = 0; depth < 16 && dwarf_tag(&type) == DW_TAG_array_type; depth++)
        if (!type_of(&type, &type))
            return;
    Dwarf_Attribute attribute;
    Dwarf_Word encoding;
    if (dwarf_tag(&type) != DW_TAG_base_type || !dwarf_diename(&type) ||
        dwarf_formudata(dwarf_attr(&type, DW_AT_encoding, &attribute), &encoding) != 0)
        return;
    variable->type_name = dwarf_diename(&type);
    variable->encoding = (uint32_t)encoding;
    variable->element_bytes = (uint32_t)dwarf_bytesize(&type);
}

static void try_variable(struct search *search, Dwarf_Die *entry)
{
    const Dwarf_Op *place = only_operation(entry, DW_AT_location);
    const bool is_local = search->data.frame_bytes > 0;
    Dwarf_Die type;
    Dwarf_Word bytes;
    if (!place || place->atom != (is_local ? DW_OP_fbreg : DW_OP_addr) ||
        (is_local && !search->has_base) || !type_of(entry, &type) ||
        dwarf_aggregate_size(&type, &bytes) != 0)
        return;
    const uint64_t offset =
        search->data.place - place->number - (is_local ? (uint64_t)search->base : 0);
    if (offset >= bytes)
        return;
    search->count++;
    search->found = (struct variable){dwarf_diename(entry), bytes, .offset = offset};
    describe_elements(&search->found, type);
}

/* Every block counts, since a compiler may give two one place, and merge their calls.
 * NOLINTNEXTLINE(misc-no-recursion) */
static void try_scope(struct search *search, Dwarf_Die *scope, unsigned depth)
{
    Dwarf_Die child;
    for (int end = dwarf_child(scope, &child); end == 0; end = dwarf_siblingof(&child, &child)) {
        const int tag = dwarf_tag(&child);
        if (tag == DW_TAG_variable || tag == DW_TAG_formal_parameter)
            try_variable(search, &child);
        else if (depth > 0 && (tag == DW_TAG_lexical_block || tag == DW_TAG_inlined_subroutine))
            try_scope(search, &child, depth - 1);
    }
}

/* In Fortran, a buffer may rightly run on through a common block. */
static bool is_c(Dwarf_Die *unit)
{
    static const int languages[] = {DW_LANG_C89,           DW_LANG_C,
                                    DW_LANG_C99,           DW_LANG_C11,
                                    DW_LANG_C_plus_plus,   DW_LANG_C_plus_plus_11,
                                    DW_LANG_C_plus_plus_14};
    for (size_t i = 0; i < COUNT_OF(languages); i++)
        if (dwarf_srclang(unit) == languages[i])
            return true;
    return false;
}

struct variable scope_find_variable(struct scope_index *index, Dwarf_Addr code,
                                    struct data_address data)
{
    struct scopes scopes;
    scopes_find(&scopes, index, code);
    Dwarf_Die unit, *function = &scopes.items[0].entry;
    struct search search = {.data = data};
    if (scopes.count > 0 && function->addr && dwarf_diecu(function, &unit, NULL, NULL) &&
        is_c(&unit)) {
        find_base(&search, function);
        try_scope(&search, function, MOST_BLOCKS);
        if (!data.frame_bytes)
            try_scope(&search, &unit, 0);
    }
    return search.count == 1 ? search.found : (struct variable){0};
}
