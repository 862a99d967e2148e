# The RSP's program: a triangle wave, four stereo samples at a time. The assembler knows no vector instructions.

# A selector of LANE + n takes lane n of the last operand for all eight.
LANE = 8

.macro define_vector name, function
    .macro \name vd, vs, vt, selector=0
        .word 0x4A000000 | (\selector) << 21 | \vt << 16 | \vs << 11 | \vd << 6 | \function
    .endm
.endm

define_vector vmulf, 0
define_vector vmudn, 6
define_vector vabs, 19
define_vector vaddc, 20
define_vector vsubc, 21
define_vector vand, 40
define_vector vor, 42

# With the address in $a0.
.macro lqv vt
    .word 0xC8802000 | \vt << 16
.endm

.macro sqv vt
    .word 0xE8802000 | \vt << 16
.endm

# MTC2 and MFC2, with $t0.
.macro to_lane_0 vs
    .word 0x48880000 | \vs << 11
.endm

.macro from_lane_0 vs
    .word 0x48080000 | \vs << 11
.endm

# The vector registers, and the lanes of the first.
V_VOICE  = 1
V_PHASE  = 2
V_WAVE   = 3
V_STRIDE = 4
V_ONE    = 5
V_MIDDLE = 6
STEP     = LANE + 0
VOLUME   = LANE + 1
NOISE    = LANE + 2
PHASE    = LANE + 4

.section .microcode, "ax"
routine rsp_start
    li $a0, VOICE
    lqv V_VOICE
    li $a0, RAMP
    lqv V_PHASE
    vmudn V_PHASE, V_PHASE, V_VOICE, STEP
    vaddc V_PHASE, V_PHASE, V_VOICE, PHASE
    lhu $t0, VOICE($zero)
    sll $t0, 2
    to_lane_0 V_STRIDE
    li $t0, 1
    to_lane_0 V_ONE
    li $t0, 0x4000
    to_lane_0 V_MIDDLE
    li $a0, SAMPLES - 16
    li $a1, SAMPLES + BUFFER_BYTES - 16
.globl rsp_next_samples
rsp_next_samples:
    vand V_WAVE, V_PHASE, V_VOICE, NOISE
    vor V_WAVE, V_WAVE, V_ONE, LANE
    vmudn V_WAVE, V_WAVE, V_PHASE
    vabs V_WAVE, V_WAVE, V_WAVE
    vsubc V_WAVE, V_WAVE, V_MIDDLE, LANE
    vmulf V_WAVE, V_WAVE, V_VOICE, VOLUME
    addiu $a0, 16
    vaddc V_PHASE, V_PHASE, V_STRIDE, LANE
    bne $a0, $a1, rsp_next_samples
    sqv V_WAVE
    from_lane_0 V_PHASE
    jal rsp_send_samples
    sh $t0, VOICE_PHASE($zero)
    break
end rsp_start

routine rsp_send_samples
    li $t0, SAMPLES
    mtc0 $t0, $0
    lw $t0, VOICE_OUTPUT($zero)
    mtc0 $t0, $1
    li $t0, BUFFER_BYTES - 1
    mtc0 $t0, $3                        # starts the DMA
1:  mfc0 $t0, $6
    bnez $t0, 1b
    nop
    jr $ra
    nop
end rsp_send_samples
