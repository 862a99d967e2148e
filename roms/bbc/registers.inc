; The BBC Micro's devices.

CRTC_SELECT = $FE00
CRTC_DATA   = $FE01
ULA_CONTROL = $FE20
ULA_PALETTE = $FE21
ROMSEL      = $FE30
ACCCON      = $FE34
SYSTEM_VIA  = $FE40
USER_VIA    = $FE60
MASTER_ADC  = $FE18
MODEL_B_ADC = $FEC0

.enum VIA
    ORB
    ORA_HANDSHAKE
    DDRB
    DDRA
    T1CL
    T1CH
    T1LL
    T1LH
    T2CL
    T2CH
    SR
    ACR
    PCR
    IFR
    IER
    PORT_A
.endenum

IRQ_VSYNC = $02
IRQ_T1    = $40

; Written to the system VIA's port B, these set and clear bits of the addressable latch.
SOUND_ON     = 0
SOUND_OFF    = 8
KEYS_BY_HAND = 3
KEYS_SCANNED = 11

.macro set register, value
    lda #value
    sta register
.endmacro

.macro set_crtc register, value
    set CRTC_SELECT, register
    set CRTC_DATA, value
.endmacro
