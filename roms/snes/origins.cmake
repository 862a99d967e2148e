add_ca65_rom(snes-origins.sfc tests/origins.s lorom.cfg)
