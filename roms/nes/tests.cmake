# One program on each kind of cartridge that has a clock, sound or an eye on the PPU, and in each region.
foreach(mapper 4 5 9 19 24 69 85)
    add_ca65_rom(nes-busy-${mapper}.nes tests/busy.s tests/tests.cfg -D MAPPER=${mapper} -D TIMING=0)
endforeach()
add_ca65_rom(nes-busy-pal.nes tests/busy.s tests/tests.cfg -D MAPPER=4 -D TIMING=1)
add_ca65_rom(nes-busy-dendy.nes tests/busy.s tests/tests.cfg -D MAPPER=24 -D TIMING=3)
add_ca65_rom(nes-faults.nes tests/faults.s tests/tests.cfg)
