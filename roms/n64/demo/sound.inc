# One voice. The CPU picks the note, the RSP makes the samples, and the AI plays them.

DAC_DIVIDER   = 2208
SAMPLE_RATE   = 48681812 / DAC_DIVIDER
BUFFER_BYTES  = 448 * 4                 # a little more than a frame, even on PAL, so the AI never runs dry
AUDIO_BUFFERS = 0x10000                 # four of them, $800 apart

# What the microcode finds in DMEM.
RAMP         = 0x800                    # the number of the sample in each lane
VOICE        = 0x810                    # a note's first two words, and then:
VOICE_PHASE  = 0x818
VOICE_OUTPUT = 0x81C
SAMPLES      = 0x820

variable note_pointer, 2, 2
variable note_timer
variable next_buffer

# A note of no frames lasts for good. `noise` has the bits of the phase that scramble the wave.
.macro note hertz, volume, frames, noise=0
    .hword (\hertz * 65536 + SAMPLE_RATE / 2) / SAMPLE_RATE, \volume << 8, \noise, \frames
.endm

.data
.balign 8
jingle:
    .irp hertz, 523, 659, 784, 1047, 784
        note \hertz, 64, 6
    .endr
    note 1047, 64, 8
    note 1047, 24, 6
    note 0, 0, 0
gem_sound:
    note 1319, 64, 4
    note 1976, 48, 8
    note 0, 0, 0
crash_sound:
    .irp volume, 96, 72, 48, 32, 16
        note (100 + \volume), \volume, 5, 0x0FFE
    .endr
    note 0, 0, 0
steady_tone:
    note 440, 64, 0
ramp:
    .hword 0, 0, 1, 1, 2, 2, 3, 3

.text
routine init_sound
    la $t0, microcode_in_cartridge
    addiu $t1, $t0, %lo(microcode_size)
    lui $t2, SP_MEMORY
    move $t3, $t2
1:  lw $t4, 0($t0)
    addiu $t0, 4
    sw $t4, 0x1000($t3)
    bne $t0, $t1, 1b
    addiu $t3, 4
    .irp offset, 0, 4, 8, 12
        lw $t0, %lo(ramp + \offset)($gp)
        sw $t0, RAMP + \offset($t2)
    .endr
    sw $zero, VOICE_PHASE($t2)
    sb $zero, %lo(next_buffer)($gp)
    lui $t0, AI
    li $t1, DAC_DIVIDER - 1
    sw $t1, AI_DAC_RATE($t0)
    li $t1, 15
    sw $t1, AI_BIT_RATE($t0)
    li $t1, 1
    jr $ra
    sw $t1, AI_CONTROL($t0)
end init_sound

# Starts the notes at $a0.
routine play_sound
    sh $a0, %lo(note_pointer)($gp)
    addu $a0, $gp
    lbu $t0, 7($a0)
    jr $ra
    sb $t0, %lo(note_timer)($gp)
end play_sound

routine update_sound
    enter
    lhu $s0, %lo(note_pointer)($gp)
    lbu $t0, %lo(note_timer)($gp)
    beqz $t0, 1f
    addiu $t0, -1
    bnez $t0, 1f
    sb $t0, %lo(note_timer)($gp)
    jal play_sound
    addiu $a0, $s0, 8
1:  lhu $t0, %lo(buttons)($gp)
    andi $t0, BUTTON_A
    bnezl $t0, 1f
    li $s0, %lo(steady_tone)
1:  lui $s1, AI
    lw $t0, AI_STATUS($s1)
    bltz $t0, 1f                        # two buffers are waiting already
    nop
    jal synthesise
    addu $a0, $gp, $s0
    sw $v0, AI_ADDRESS($s1)
    li $t0, BUFFER_BYTES
    sw $t0, AI_LENGTH($s1)
1:  leave
end update_sound

# Has the RSP fill a buffer with the note at $a0, and returns the buffer's address.
routine synthesise
    lbu $t0, %lo(next_buffer)($gp)
    addiu $t0, 1
    andi $t0, 3
    sb $t0, %lo(next_buffer)($gp)
    sll $t0, 11
    li $v0, AUDIO_BUFFERS
    addu $v0, $t0
    lui $t0, SP_MEMORY
    sw $v0, VOICE_OUTPUT($t0)
    lw $t1, 0($a0)
    sw $t1, VOICE($t0)
    lw $t1, 4($a0)
    sw $t1, VOICE + 4($t0)
    lui $t0, SP_PC
    sw $zero, 0($t0)
    lui $t0, SP
    li $t1, 0x10D                       # go, and raise the interrupt at BREAK; the MI masks it
    sw $t1, SP_STATUS($t0)
1:  lw $t1, SP_STATUS($t0)
    andi $t1, 1
    beqz $t1, 1b
    nop
    jr $ra
    nop
end synthesise
