# Each block of registers is given as the upper half of its uncached address, and its registers as offsets.

SP_MEMORY    = 0xA400
SP           = 0xA404
SP_STATUS    = 0x10
SP_PC        = 0xA408
DP           = 0xA410
DP_START     = 0x00
DP_END       = 0x04
MI           = 0xA430
MI_MASK      = 0x0C
VI           = 0xA440
VI_ORIGIN    = 0x04
VI_CURRENT   = 0x10
AI           = 0xA450
AI_ADDRESS   = 0x00
AI_LENGTH    = 0x04
AI_CONTROL   = 0x08
AI_STATUS    = 0x0C
AI_DAC_RATE  = 0x10
AI_BIT_RATE  = 0x14
PI           = 0xA460
PI_RDRAM     = 0x00
PI_CARTRIDGE = 0x04
PI_LOAD      = 0x0C
PI_STATUS    = 0x10
SI           = 0xA480
SI_RDRAM     = 0x00
SI_FROM_PIF  = 0x04
SI_TO_PIF    = 0x10
SI_STATUS    = 0x18
PIF_RAM      = 0x1FC007C0
PIF          = 0xBFC0
PIF_COMMAND  = 0x7FC
IS_VIEWER    = 0xB3FF
IS_LENGTH    = 0x14
IS_TEXT      = 0x20

# The upper half of RDRAM's addresses, past the cache. Whatever another chip reads or writes goes this way.
UNCACHED = 0xA000

# Gives a routine its size and type in the ELF file.
.macro routine name
    .globl \name
    .type \name, @function
\name:
.endm

.macro end name
    .size \name, . - \name
.endm

.macro variable name, size=1, alignment=1
    .pushsection .bss
    .balign \alignment
    .globl \name
    .type \name, @object
    .size \name, \size
\name:
    .space \size
    .popsection
.endm

# A routine that calls others keeps its return address and two registers on the stack.
.macro enter
    addiu $sp, -24
    sd $ra, 16($sp)
    sd $s1, 8($sp)
    sd $s0, 0($sp)
.endm

.macro leave
    ld $s0, 0($sp)
    ld $s1, 8($sp)
    ld $ra, 16($sp)
    jr $ra
    addiu $sp, 24
.endm

# Spins while any of these bits is set in a status register. Uses $t9.
.macro wait_while bits, register, block
.Lbusy\@:
    lw $t9, \register(\block)
    andi $t9, \bits
    bnez $t9, .Lbusy\@
    nop
.endm
