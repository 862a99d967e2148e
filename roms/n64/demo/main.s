# The Nintendo 64's demo: see docs/demos.md. The instruction after a jump runs before the jump does.
# $gp points at the start of RDRAM, so `%lo(name)($gp)` reaches any variable.

.set noreorder
.include "hardware.inc"
.include "boot.inc"

variable lives
variable player_x
variable player_y
variable frame_counter
variable vblank_seen
variable score, 2, 2
variable high_score, 2, 2
variable game_over_timer
variable blast_timer
variable title_text, 8, 4

.text
routine start
    lui $gp, 0x8000
    lui $sp, 0x8001
    jal init_interrupts
    sb $zero, %lo(frame_counter)($gp)
    jal announce
    nop
    jal init_sound
    nop
    jal open_save
    nop
    jal new_game
    nop
    jal init_video
    nop
    li $t0, 0x34000401                  # interrupts on, from the RCP alone
    mtc0 $t0, $12
end start

routine main_loop
    jal wait_for_vblank
    nop
    jal read_pad
    nop
    jal update_player
    nop
    jal update_hazards
    nop
    jal check_collisions
    nop
    jal update_score
    nop
    jal update_sound
    nop
    jal draw_frame
    nop
    b main_loop
    nop
end main_loop

# The VR4300 cannot sleep. A read of the PIF's memory is the slowest thing that it can do, which keeps traces short.
routine wait_for_vblank
    sb $zero, %lo(vblank_seen)($gp)
    lui $t1, PIF
1:  lbu $t0, %lo(vblank_seen)($gp)
    beqzl $t0, 1b
    lw $zero, PIF_COMMAND($t1)
    jr $ra
    nop
end wait_for_vblank

routine init_interrupts
    lui $t0, UNCACHED
    ld $t1, %lo(exception_vector)($gp)
    sd $t1, 0x180($t0)
    lui $t0, MI
    li $t1, 0x0595                      # let only the VI through
    jr $ra
    sw $t1, MI_MASK($t0)
end init_interrupts

.balign 8
exception_vector:
    j vblank_handler
    nop

routine vblank_handler
    lbu $k0, %lo(frame_counter)($gp)
    addiu $k0, 1
    sb $k0, %lo(frame_counter)($gp)
    li $k0, 1
    sb $k0, %lo(vblank_seen)($gp)
    lui $k1, VI
    lw $k0, %lo(finished_buffer)($gp)
    sw $k0, VI_ORIGIN($k1)
    sw $zero, VI_CURRENT($k1)           # acknowledges the interrupt
    eret
end vblank_handler

# Fetches the title from the cartridge, which is read by whole words, and prints it on the IS-Viewer's console.
routine announce
    lui $t0, %hi(game_title)
    lw $t1, %lo(game_title)($t0)
    lw $t2, %lo(game_title + 4)($t0)
    sw $t1, %lo(title_text)($gp)
    sw $t2, %lo(title_text + 4)($gp)
    lui $t0, IS_VIEWER
    lui $t3, PI
    sw $t1, IS_TEXT($t0)
    wait_while 3, PI_STATUS, $t3
    ori $t2, '\n' << 8
    sw $t2, IS_TEXT + 4($t0)
    wait_while 3, PI_STATUS, $t3
    li $t1, 7
    sw $t1, IS_LENGTH($t0)
    wait_while 3, PI_STATUS, $t3
    jr $ra
    nop
end announce

.include "joybus.inc"
.include "rules.inc"
.include "sound.inc"
.include "microcode.inc"
.include "rdp.inc"
.include "draw.inc"
.include "graphics.inc"

.section .cartridge, "ax"
routine never_called
    li $t0, 9999
    jr $ra
    sh $t0, %lo(score)($gp)
end never_called

.globl game_title, unused_data
game_title:
    .ascii "VBLANK\0\0"
unused_data:
    .byte 0xDE, 0xAD, 0xBE, 0xEF, 0x01, 0x23, 0x45, 0x67, 0x89, 0xAB, 0xCD, 0xEF, 0xFE, 0xED, 0xFA, 0xCE
