/* No boot code: the program is loaded for it. */
ENTRY(start)
SECTIONS {
    .header 0xB0000000 : AT(0) { *(.header) }
    .text 0x80000400 : AT(0x1000) { *(.text) *(.data) }
    .bss 0x80002000 (NOLOAD) : { *(.bss) }
    /DISCARD/ : { *(.reginfo) *(.MIPS.abiflags) *(.pdr) }
}
