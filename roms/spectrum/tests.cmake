add_pasmo_rom(spectrum-loader.rom tests/loader.asm)
