MEMORY {
    FLASH : ORIGIN = 0x00000000, LENGTH = 64K
    RAM   : ORIGIN = 0x20000000, LENGTH = 32K
}
ENTRY(on_reset)
SECTIONS {
    .text : { LONG(ORIGIN(RAM) + LENGTH(RAM)) KEEP(*(.vectors)) *(.text* .rodata*) } > FLASH
    .data : ALIGN(4) { data_start = .; *(.data*) . = ALIGN(4); data_end = .; } > RAM AT > FLASH
    .bss : { *(.bss* COMMON) . = ALIGN(4); bss_end = .; } > RAM
    data_image = LOADADDR(.data);

    /* All that VPMT asks of this file: where the code lies, and memory that start-up does not
     * clear. */
    code_start = ADDR(.text);
    code_end = ADDR(.text) + SIZEOF(.text);
    .noinit (NOLOAD) : { *(.noinit) } > RAM
}
