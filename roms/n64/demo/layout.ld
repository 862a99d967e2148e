/* Each section is linked for where it runs, and stored at its place in the cartridge. */
ENTRY(reset)
SECTIONS {
    .boot 0xA4000000 : AT(0) { *(.boot) }
    .text 0x80000400 : AT(0x1000) { *(.text) *(.data) . = ALIGN(16); }
    program_size = ABSOLUTE(SIZEOF(.text));
    .bss (NOLOAD) : { *(.bss) }
    ASSERT(. <= 0x80008000, "$gp no longer reaches every variable")
    .microcode 0xA4001000 : AT(0x1000 + SIZEOF(.text)) { *(.microcode) . = ALIGN(16); }
    microcode_in_cartridge = ABSOLUTE(0xB0000000 + LOADADDR(.microcode));
    microcode_size = ABSOLUTE(SIZEOF(.microcode));
    .cartridge 0xB0007F00 : AT(0x7F00) { *(.cartridge) . = ALIGN(0x100); }
    /DISCARD/ : { *(.reginfo) *(.MIPS.abiflags) *(.pdr) }
}
