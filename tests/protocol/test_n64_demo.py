"""The Nintendo 64's demo through the tools: its microcode on the RSP, its stick and its console line."""
from harness import ServerTest

RSP = {"cpuType": "rsp"}


class Demo(ServerTest):
    def setUp(self):
        super().setUp()
        self.call("load_rom", path="builtin:n64-demo")
        self.advance(10)

    def stop_at(self, **breakpoint):
        self.call("set_breakpoints", breakpoints=[breakpoint])
        reply = self.call("advance_frame", frames=5)
        self.assertEqual(reply["stopReason"], "breakpoint")
        self.call("clear_breakpoints")
        return reply["break"]

    def test_break_step_and_look_at_the_rsp(self):
        hit = self.stop_at(startAddress="rsp_send_samples")
        self.assertEqual((hit["cpuType"], hit["pc"] >> 12, hit["pcLabel"]), ("rsp", 1, "rsp_send_samples"))
        self.assertEqual([frame["targetLabel"] for frame in self.call("get_callstack", **RSP)["frames"]], ["rsp_send_samples"])
        self.assertEqual(self.call("step_instruction", **RSP)["cpu"]["t0"], 0x820)
        self.call("step_instruction", out=True, **RSP)
        self.assertEqual(self.call("get_disassembly", rowCount=1, **RSP)["rows"][0]["text"], "BREAK")
        rows = self.call("get_disassembly", address="rsp_next_samples", rowCount=10, **RSP)["rows"]
        self.assertEqual([rows[i]["text"] for i in (0, 8, 9)], ["VAND V03,V02,V01[2]", "BNE A0,A1,rsp_next_samples", "SQV V03[0],$00(A0)"])
        self.assertTrue(self.call("get_device_state", device="vu")["v06"].startswith("4000 "))

    def test_a_watch_in_shared_memory_hears_both_processors_unless_one_is_named(self):
        voice = {"memType": "dmem", "startAddress": 0x810, "callbackType": "read,write"}
        self.assertEqual([self.stop_at(**voice)["cpuType"] for _ in range(2)], ["n64", "rsp"])
        self.advance(1)
        self.assertEqual(self.stop_at(**voice, **RSP)["disassembly"], "LQV V01[0],$00(A0)")
        hit = self.stop_at(callbackType="write", startAddress="80010000", endAddress="80011FFF")
        self.assertEqual((hit["cpuType"], hit["source"], hit["disassembly"]), ("rsp", "dma", "MTC0 T0,SP_WR_LEN"))
        self.advance(1)
        (write,) = self.call("find_last_write", address=0x80000000 + hit["absOffset"])["writes"]
        self.assertEqual((write["cpuType"], write["disassembly"]), ("rsp", "MTC0 T0,SP_WR_LEN"))

    def test_stops_and_edits_on_the_rsp_replay(self):
        self.call("clone_slot", name="plain")
        self.stop_at(startAddress="rsp_next_samples", ignoreCount=50, **RSP)
        self.advance(3)
        self.advance(self.call("get_timing_info")["frame"] - 10, slot="plain")
        self.assertEqual(self.state_hash(), self.state_hash(slot="plain"))
        self.stop_at(startAddress="rsp_next_samples", ignoreCount=50)
        self.call("set_cpu_state", state={"rsp": {"v02High": "0x1234123412341234"}})
        self.advance(2)
        edited = self.state_hash()
        self.call("rewind", frames=4)
        self.advance(4)
        self.assertEqual(self.state_hash(), edited)

    def test_the_stick_the_console_and_big_endian_conditions(self):
        self.assertIn("VBLANK", [entry["text"] for entry in self.call("get_log")["entries"]])
        x, y = self.byte("player_x"), self.byte("player_y")
        self.call("set_input", axes={"x": 100, "y": 40}, frames=5)
        self.assertEqual((self.byte("player_x"), self.byte("player_y")), (x + 15, y - 5))
        self.assertTrue(self.call("run_until", condition={"type": "memoryEquals", "address": "score", "size": 2, "value": 3}, maxFrames=20)["met"])
