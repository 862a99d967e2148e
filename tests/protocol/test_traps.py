"""Breakpoints that respond, on ports and on restarts, and the trace modes, on small Z80 programs in a Spectrum's RAM."""
from harness import ServerTest, on_every_system


class Z80Test(ServerTest):
    def start(self, code):
        self.call("load_rom", path="builtin:spectrum-48k-demo")
        self.advance(2)
        self.call("write_memory", address=0x8000, hex=code)
        self.call("set_cpu_state", state={"cpu": {"pc": 0x8000, "sp": 0x9000, "iff1": False}})

    def trace(self, frames=1, **arguments):
        self.call("start_trace", path="trace.txt", **arguments)
        self.advance(frames)
        self.call("stop_trace")
        return (self.results / "trace.txt").read_text().splitlines()


class Responding(Z80Test):
    # LD C,9; LD DE,$8020; CALL 5; LD C,1; CALL 5; LD ($8100),A; LD C,15; LD DE,$8030; CALL 5; JR $
    CPM = "0E09 112080 CD0500 0E01 CD0500 320081 0E0F 113080 CD0500 18FE".replace(" ", "").ljust(64, "0")

    def start_cpm(self, responses):
        self.start(self.CPM + b"Name?\r$".hex().ljust(32, "0") + b"\x02README  TXT".hex())
        self.call("set_breakpoints", breakpoints=[{"startAddress": 5, "action": "respond", "responses": responses}])

    def test_each_hit_takes_a_response_and_an_empty_queue_stops(self):
        self.start_cpm([{}, {"A": 89, "hl": "$1234"}])
        reply = self.call("advance_frame", frames=5)
        self.assertEqual((reply["stopReason"], self.pc(reply), reply["cpu"]["sp"], reply["cpu"]["hl"]), ("breakpoint", 5, 0x8FFE, 0x1234))
        self.assertIn("no response left", reply["break"]["message"])
        self.assertEqual(self.byte(0x8100), 89)
        calls = [hit["bdos"] for hit in self.call("get_breakpoint_hits")["hits"]]
        self.assertEqual(calls, ['9 print string "Name?\\x0D"', "1 console input", '15 open file "B:README.TXT"'])
        self.assertEqual(self.call("list_breakpoints")["breakpoints"][0]["responsesLeft"], 0)

    def test_responses_are_part_of_history(self):
        self.start_cpm([{}, {"a": 7}, {"a": 255}])
        self.advance(3)
        end = self.state_hash()
        self.assertEqual(self.call("find_last_write", address=0x8100)["writes"][0]["value"], 7)
        self.call("rewind", frames=3)
        self.advance(3)
        self.assertEqual(self.state_hash(), end)

    def test_stepping_and_a_breakpoint_where_it_returns(self):
        self.start_cpm([{}, {}])
        self.assertEqual([self.pc(self.call("step_instruction")) for _ in range(4)], [0x8002, 0x8005, 5, 0x800A])
        self.call("set_breakpoints", mode="add", breakpoints=[{"startAddress": 0x800D}])
        self.assertEqual(self.pc(self.call("advance_frame")), 0x800D)

    def test_faulty_responses_are_refused(self):
        self.start("00")
        for faulty in [{"responses": [{"q7": 1}]}, {"responses": [{"a": 256}]}, {"responses": [{"a": "x;y"}]}, {"responses": [{}], "action": "log"},
                       {"action": "respond", "callbackType": "write"}]:
            self.refused("invalid_argument", "set_breakpoints", breakpoints=[{"startAddress": 5, **faulty}])

    @on_every_system
    def test_a_routine_can_be_skipped_on_every_system(self, system):
        self.advance(40)
        before = self.byte("player_x")
        self.call("set_breakpoints", breakpoints=[{"startAddress": "update_player", "responses": [{}] * 10}])
        self.assertEqual(self.call("set_input", buttons=["right"], frames=20)["stopReason"], "breakpoint")
        self.assertEqual(self.byte("player_x"), before)


class Stops(Z80Test):
    def test_a_restart_names_the_culprit(self):
        self.start("213412 E5 210000 E5 C9")
        self.call("set_breakpoints", breakpoints=[{"callbackType": "reset"}])
        stop = self.call("advance_frame")["break"]
        self.assertEqual((stop["callbackType"], stop["pc"], stop["disassembly"], stop["stack"][0], len(stop["stack"])), ("reset", 0x8008, "RET", 0x1234, 8))
        self.advance(2)
        self.call("reset")
        self.assertNotIn("stack", self.call("advance_frame")["break"])
        self.advance(2)

    def test_a_port_of_one_byte_matches_every_high_byte(self):
        self.start("01FD7F ED79 3E02 D3FE 18FE")
        for port, address, pc in [(0xFE, 0x02FE, 0x8007), (0x7FFD, 0x7FFD, 0x8003)]:
            self.call("set_cpu_state", state={"cpu": {"pc": 0x8000}})
            self.call("set_breakpoints", breakpoints=[{"callbackType": "out", "startAddress": port}])
            stop = self.call("advance_frame")["break"]
            self.assertEqual((stop["address"], stop["pc"]), (address, pc))


class Traces(Z80Test):
    def test_zxtl_shows_registers_after_each_instruction(self):
        self.start("3E12 01CDAB 1801 00 04 F3 76")
        lines = self.trace(mode="zxtl")
        self.assertEqual((len(lines), lines[0][:10]), (8, "ZXTL V0001"))
        self.assertRegex(lines[3], r"^  [ \d]{7} 32770 01 CD AB 18 LD BC,\$ABCD          12 .. AB CD( ..){8} 9000 8005( ..){4}$")
        self.assertEqual([line[0] for line in lines[2:]], list("   *  "))
        self.assertEqual(int(lines[3][2:9]) - int(lines[2][2:9]), 10)
        self.assertEqual(lines[1].index("SP"), lines[3].index("9000"))

    def test_port_io(self):
        self.start("3E02 D3FE DB1F 76")
        self.assertEqual([line[:20] for line in self.trace(mode="portio")], ["8002  OUT $02FE $02 ", "8004  IN  $021F $00 "])

    def test_one_frame_with_contention(self):
        self.start("320040 18FB")
        lines = self.trace(frames=3, mode="frame")
        delays = [int(line.rpartition("Contention:")[2]) for line in lines if not line.startswith(";")]
        self.assertLess(len(delays), 69888 // 25 * 2 + 3)
        self.assertEqual((delays[0], delays[:-1] == sorted(delays[:-1])), (0, True))
        self.assertGreater(max(delays), 1000)

    def test_zxtl_is_for_the_z80(self):
        self.call("load_rom", path="builtin:nes-demo")
        self.refused("unsupported", "start_trace", path="t.txt", mode="zxtl")
