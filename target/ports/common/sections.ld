/* Lays out an image in a board's FLASH and RAM. From the bottom of RAM up:
 *
 *     process stacks | variables | free | stack of start-up and interrupts | reserve
 *
 * So a process that overflows its stack runs away from the variables and from the logs.
 * vpmt-net generate sets these four sizes; without it, use --defsym. */
PROVIDE(vpmt_memory_bytes = LENGTH(RAM));
PROVIDE(vpmt_reserve_bytes = 100K);
PROVIDE(vpmt_stack_bytes = 2K);
PROVIDE(vpmt_process_stacks_bytes = 0);

vpmt_ram = ORIGIN(RAM);
vpmt_reserve = vpmt_ram + vpmt_memory_bytes - vpmt_reserve_bytes;
vpmt_stack_top = vpmt_reserve & ~15;
vpmt_id_word = ORIGIN(FLASH) + LENGTH(FLASH) - 4;

ENTRY(vpmt_reset)

/* Only these are loaded, so that a loader leaves the rest of RAM alone. */
PHDRS
{
    code PT_LOAD;
    data PT_LOAD;
}

SECTIONS
{
    .text : {
        vpmt_image_start = .;
        KEEP(*(.vectors))
        /* The profile tells the runtime's time from the program's by these three. */
        vpmt_helper_code = .;
        *libgcc.a:(.text .text.*)
        *vpmt-runtime.o(.text.mem*)
        *(.text.vpmt_board_*)
        vpmt_runtime_code = .;
        /* Empty unless a program calls it, which tells main.c whether a lone process has events. */
        vpmt_alt_start = .;
        *(.text.vpmt_alt)
        vpmt_alt_end = .;
        *vpmt-runtime.o(.text .text.*)
        vpmt_program_code = .;
        *(.text .text.* .rodata .rodata.* .srodata .srodata.*)
    } > FLASH :code
    .ARM.exidx : { *(.ARM.exidx*) } > FLASH

    .data vpmt_ram + vpmt_process_stacks_bytes : AT(ALIGN(ADDR(.ARM.exidx) + SIZEOF(.ARM.exidx), 8)) {
        vpmt_data_start = .;
        *(.data .data.* .sdata .sdata.*)
        . = ALIGN(4);
        vpmt_data_end = .;
    } :data
    .bss vpmt_data_end (NOLOAD) : {
        *(.bss .bss.* .sbss .sbss.* COMMON)
        . = ALIGN(4);
        vpmt_bss_end = .;
    } :NONE
    .noinit vpmt_bss_end (NOLOAD) : { *(.noinit .noinit.*) }
    vpmt_variables_end = .;
    /DISCARD/ : { *(.eh_frame) }
}

vpmt_data_image = LOADADDR(.data);
vpmt_image_end = vpmt_data_image + SIZEOF(.data);

ASSERT(vpmt_memory_bytes <= LENGTH(RAM),
       "VPMT: memory= is more than this board's RAM. Lower it in the description.")
ASSERT(vpmt_variables_end + vpmt_stack_bytes <= vpmt_stack_top,
       "VPMT: the program's variables and stacks grow into the monitor's reserve. Make them smaller, or lower reserve= or stack=, or raise memory=.")
ASSERT(vpmt_image_end <= vpmt_id_word, "VPMT: the program does not fit in this board's flash.")
