/* Give it the addresses `flash` and `ram`. QEMU loads the variables where they belong. */
ENTRY(on_reset)
SECTIONS {
    .text flash : { code_start = .; KEEP(*(.vectors)) *(.text* .rodata* .srodata*) code_end = .; }
    .ARM.exidx : { *(.ARM.exidx*) }
    .data ram + 0x8000 : { *(.data* .sdata* .bss* .sbss* COMMON) }
    task_top = ram + 0x4000;
    main_top = ram + 0x8000;
    vpmt_region = ram + 0x10000;
    /DISCARD/ : { *(.eh_frame) }
}
