add_mips_rom(n64-threads.z64 tests/threads.s tests/threads.ld)
