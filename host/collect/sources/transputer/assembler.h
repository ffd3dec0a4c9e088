/* Assembles transputer code. Statements end at a line's end or a ';', and "--" starts a comment:
 *
 *     name:            a label, which may share a line      name = SUM     a constant
 *     ldc SUM          a function; j, cj and call take a label
 *     mint             an operation; fpuabs and its like are `ldc` and `fpentry`
 *     byte SUM         word SUM         align
 *
 * A SUM is numbers and names joined by + and -. Labels count bytes from the code's start. */
#ifndef HOST_COLLECT_SOURCES_TRANSPUTER_ASSEMBLER_H
#define HOST_COLLECT_SOURCES_TRANSPUTER_ASSEMBLER_H

#include "base/buffer.h"

/* Replaces what `code` held. */
bool assembler_run(const char *source, struct buffer *code, struct error *error);

#endif
