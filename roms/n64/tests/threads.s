# For tests of the debugger: two threads that the timer switches, wide stores, a mapped page, DMA, and a crash on demand.

.set noreorder
.include "demo/hardware.inc"

MAPPED = 0x00400000                     # the TLB shows the variables here too
SLICE = 20000
SAVED_SP = 0
SAVED_RA = 4
SAVED_PC = 8
SAVED_S2 = 12

.section .header, "a"
    .word 0x80371240, 0, start

variable wide, 8, 8
variable word, 4, 4
variable mapped, 4, 4
variable loaded, 8, 8
variable crash, 4, 4                    # not 0: the first thread loads from this address
variable contexts, 32, 32

.text
routine start
    lui $gp, 0x8000
    lui $sp, 0x8001
    la $t0, greeting
    .word 0x42000025 | (8 << 20)        # emux: log the text at $t0
    li $t0, 0x08000000 | (0x1000 >> 2)  # J to the handler
    sw $t0, 0x180($gp)
    li $t0, MAPPED
    mtc0 $t0, $10
    li $t0, (0x2000 >> 6) | 0x1F
    mtc0 $t0, $2
    li $t0, 1
    mtc0 $t0, $3
    tlbwi
    addiu $k1, $gp, %lo(contexts)
    la $t0, second_thread
    sw $t0, 16 + SAVED_PC($k1)
    lui $t0, 0x8002
    sw $t0, 16 + SAVED_SP($k1)
    li $t0, SLICE
    mtc0 $t0, $11
    li $t0, 0x34008001
    mtc0 $t0, $12
    move $s0, $zero
end start

routine first_thread
    jal outer
    addiu $s0, 1
    b first_thread
    nop
end first_thread

routine outer
    enter
    jal linger
    sw $s0, %lo(word)($gp)
    jal store_things
    nop
    leave
end outer

routine second_thread
    jal linger
    nop
    b second_thread
    nop
end second_thread

# Takes several time slices, in few instructions. It is all that the second thread runs, so only $s2 is switched.
routine linger
    li $s2, 2000
1:  ddivu $zero, $gp, $gp
    bnez $s2, 1b
    addiu $s2, -1
    jr $ra
    nop
end linger

routine store_things
    dli $t0, 0x1122334455667788
    sd $t0, %lo(wide)($gp)
    li $t0, MAPPED
    sw $s0, %lo(mapped - 0x2000)($t0)
    lui $t0, PI
    li $t1, 0x2010
    sw $t1, PI_RDRAM($t0)
    lui $t1, 0x1000
    sw $t1, PI_CARTRIDGE($t0)
    li $t1, 7
    sw $t1, PI_LOAD($t0)
    lw $t0, %lo(crash)($gp)
    bnezl $t0, 1f
    lw $t0, 0($t0)
1:  jr $ra
    nop
end store_things

greeting:
    .asciz "two threads\n"

# Anything but an interrupt returns straight to its cause.
.org 0x1000 - 0x400
routine handler
    mfc0 $k0, $13
    andi $k0, 0x7C
    bnez $k0, 1f
    mfc0 $k0, $14
    sw $sp, SAVED_SP($k1)
    sw $ra, SAVED_RA($k1)
    sw $k0, SAVED_PC($k1)
    sw $s2, SAVED_S2($k1)
    xori $k1, 16
    lw $sp, SAVED_SP($k1)
    lw $ra, SAVED_RA($k1)
    lw $k0, SAVED_PC($k1)
    lw $s2, SAVED_S2($k1)
    mtc0 $k0, $14
    mfc0 $k0, $9
    addiu $k0, SLICE
    mtc0 $k0, $11
1:  eret
end handler
