add_pasmo_rom(spectrum-disk.rom disk/main.asm)
