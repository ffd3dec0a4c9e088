ENTRY(on_reset)
SECTIONS {
    .text 0 : { KEEP(*(.vectors)) *(.text* .rodata*) }
    .bss 0x20000000 : { *(.bss*) }
}
