"""The debugger on a 64-bit CPU with a TLB, delay slots and threads: roms/n64/tests/threads.s."""
import subprocess

from harness import ROMS, VBLANK, ServerTest

MAPPED = 0x00400000  # where the TLB shows the variables
VARIABLES = 0x80002000


class Debugging(ServerTest):
    def setUp(self):
        super().setUp()
        self.call("load_rom", path=str(ROMS / "n64-threads.z64"), options={"homebrew": "on"})

    def counts(self, *breakpoints):
        """The hits of each while the first thread goes round once."""
        self.run_to("outer")
        self.call("set_breakpoints", breakpoints=[{"callbackType": "write", "action": "count", **row} for row in breakpoints])
        self.run_to("outer")
        return [row["count"] for row in self.call("get_breakpoint_hits")["counts"]]

    def stack(self):
        return [frame["targetLabel"] for frame in self.call("get_callstack")["frames"]]

    def log(self):
        return [(entry["source"], entry["text"]) for entry in self.call("get_log")["entries"]]

    def test_a_wide_store_is_one_hit_with_its_whole_value(self):
        self.assertEqual(self.counts({"startAddress": "wide+5"}, {"startAddress": "wide", "endAddress": "wide+7"},
                                     {"startAddress": "word+3", "condition": "value == oldValue + 1"},
                                     {"startAddress": "crash", "endAddress": "crash+3"}), [1, 1, 1, 0])  # fmt: skip
        (write,) = self.call("find_last_write", address="wide+5")["writes"]
        self.assertEqual((write["label"], write["size"], write["value"]), ("wide", 8, "0x1122334455667788"))
        self.assertEqual(self.call("find_last_write", address="word+2", onlyChanges=True)["writes"], [])

    def test_a_watch_sees_the_tlb_the_uncached_mirror_and_dma(self):
        mapped, loaded = self.address_of("mapped"), self.address_of("loaded")
        self.assertEqual(self.counts({"startAddress": mapped}, {"startAddress": mapped - VARIABLES + MAPPED},
                                     {"startAddress": mapped + 0x20000000},
                                     {"startAddress": loaded, "endAddress": loaded + 7, "condition": "isDma"}), [1, 1, 1, 8])  # fmt: skip
        self.assertEqual(self.read(MAPPED, 8), bytes.fromhex("1122334455667788"))

    def test_a_watch_on_an_address_that_is_mapped_later(self):
        self.call("set_breakpoints", breakpoints=[{"callbackType": "write", "startAddress": MAPPED, "endAddress": MAPPED + 0xFFF}])
        hit = self.call("advance_frame", frames=2)["break"]
        self.assertEqual((hit["label"], hit["value"], hit["size"]), ("mapped", 1, 4))

    def test_steps_stop_in_delay_slots_and_stepping_over_outlasts_other_threads(self):
        self.advance(1)
        self.run_to("first_thread")
        start = self.address_of("first_thread")
        slot = self.call("step_instruction")["cpu"]
        self.assertEqual((slot["pc"], slot["delaySlot"], self.stack()), (start + 4, True, []))
        self.assertEqual((self.pc(self.call("step_instruction")), self.stack()), (self.address_of("outer"), ["outer"]))
        self.assertEqual(self.pc(self.call("step_back", count=2)), start)
        self.assertEqual(self.pc(self.call("step_instruction", over=True)), start + 8)
        self.run_to("outer")
        self.run_to("linger")
        self.assertEqual(self.pc(self.call("step_instruction", out=True, count=2)), start + 8)

    def test_each_thread_keeps_its_own_call_stack(self):
        seen = set()
        for _ in range(12):
            self.run_to("handler")
            self.call("step_instruction", count=40)
            seen.add((self.call("evaluate", expressions=["sp > 0x80010000"])["values"][0], *self.stack()))
        self.assertEqual(seen, {(0, "linger", "outer"), (1, "linger")})

    def test_registers_have_64_bits_and_pointers_compare_with_labels(self):
        self.call("set_cpu_state", state={"t0": "0xFEDCBA9876543210", "t1": "word", "t2": "0x0000000080000000", "t3": -1})
        cpu = self.call("get_emulator_state")["cpu"]
        self.assertEqual([cpu[f"t{n}"] for n in range(4)], ["0xFEDCBA9876543210", "0xFFFFFFFF80002008", "0x0000000080000000", "0x" + "F" * 16])
        self.assertEqual(self.call("evaluate", expressions=["t1 == word", "t1 == 0xFFFFFFFF80002008", "t3 < 0", "t1 != word"])["values"], [1, 1, 1, 0])
        before = self.state_hash()
        self.call("set_cpu_state", state=cpu)
        self.assertEqual(self.state_hash(), before)

    def test_an_exception_that_repeats_stops_at_its_cause_with_a_log_line(self):
        self.advance(1)
        self.assertIn(("emux", "two threads"), self.log())
        self.call("write_memory", address="crash", hex="80 00 00 01")
        reply = self.call("advance_frame", frames=5)
        self.assertEqual((reply["stopReason"], self.stack()), ("break", ["store_things", "outer"]))
        self.assertIn("address error on load, repeats for ever", reply["break"]["message"])
        self.assertIn(("n64", f"CPU exception: address error on load at ${self.pc(reply):08X}, address $80000001"), self.log())
        self.assertEqual(self.call("get_emulator_state")["cpuActivity"], "stopped")

    def test_an_exception_that_has_a_handler_does_not_stop_a_run(self):
        self.advance(1)
        # The TLB refill vector goes on after the instruction: MFC0, ADDIU and MTC0 of EPC, and ERET.
        self.call("write_memory", address=0x80000000, hex="401A7000 275A0008 409A7000 42000018")
        self.call("write_memory", address="crash", hex="00 00 10 00")
        self.advance(2)
        self.assertEqual(sum("TLB miss on load" in text for _, text in self.log()), 1)

    def test_game_shark_codes_hold_bytes_inside_a_wider_store(self):
        self.call("edit_cheats", add=[{"code": "81002002 ABCD+80002007 00EF"}])
        self.advance(1)
        self.assertEqual(self.read("wide", 8), bytes.fromhex("1122ABCD556677EF"))
        self.refused("invalid_cheat", "edit_cheats", add=[{"code": "D0002002 0001"}])

    def test_an_emux_exit_ends_a_run(self):
        rom = (ROMS / "n64-threads.z64").read_bytes()
        (self.folder / "exit.z64").write_bytes(rom.replace(bytes.fromhex("42800025"), bytes.fromhex("4200006C")))
        for flags, status in [([], 0), (["--pass=never said"], 1)]:
            done = subprocess.run([VBLANK, "run", "exit.z64", "--homebrew", "--frames=500", *flags], cwd=self.folder, env=self.environment, capture_output=True, text=True)
            self.assertEqual(done.returncode, status, done.stderr)
            self.assertRegex(done.stdout, r"Ran \d frames")

    def test_emux_needs_its_option_and_the_interpreter_is_no_part_of_the_state(self):
        self.advance(2)
        expected = self.state_hash()
        self.call("load_rom", path=str(ROMS / "n64-threads.z64"), options={"interpreter": "on"})
        lines = len(self.log())
        self.advance(2)
        self.assertEqual((self.state_hash(), len(self.log())), (expected, lines))

    def test_a_register_takes_a_word_and_devices_show_it(self):
        self.call("write_memory", address="0xA4600000", hex="00 12 34 56")
        self.assertEqual(self.call("get_device_state", device="pi")["dramAddress"], 0x123456)
        self.advance(1)
        (page,) = self.call("get_device_state", device="tlb")["pages"]
        self.assertEqual((page["virtual"], page["physical"], page["size"]), ("00400000", "00002000", 4096))
