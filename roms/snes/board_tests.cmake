add_ca65_rom(snes-board.sfc tests/board.s lorom.cfg)
add_ca65_rom(snes-long-dma.sfc tests/long_dma.s lorom.cfg)
add_ca65_rom(snes-faults.sfc tests/faults.s lorom.cfg)
