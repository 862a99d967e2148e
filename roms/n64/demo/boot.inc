# The header, and what the console copies to DMEM and runs in place of IPL3. It neither sets RDRAM up nor has the
# checksum that a CIC wants, so it starts on emulators only.

.section .boot, "ax"
    .word 0x80371240, 0x0000000F, start, 0, 0, 0, 0, 0
    .ascii "VBLANK DEMO         "
    .byte 0, 0, 0, 0, 0, 0, 0
    .ascii "NEDE"                       # the game code ED says that the next byte names the save memory:
    .byte 0x10                          # an EEPROM of 4 kilobits

routine reset
    lui $t0, PI
    li $t1, 0x400
    sw $t1, PI_RDRAM($t0)
    li $t1, 0x10001000
    sw $t1, PI_CARTRIDGE($t0)
    addiu $t1, $zero, %lo(program_size - 1)
    sw $t1, PI_LOAD($t0)
    wait_while 3, PI_STATUS, $t0
    la $t0, start
    jr $t0
    nop
end reset
