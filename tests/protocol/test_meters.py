"""The access counters and the profiler."""
import json

from harness import ServerTest, on_every_system


class MeterTest(ServerTest):
    def count(self, label, **arguments):
        return self.call("get_access_summary", ranges=[{"label": label, "length": 1}], **arguments)["rows"][0]

    def profile(self, **arguments):
        reply = self.call("get_profiler_data", **arguments)
        return reply, {row["name"]: row for row in reply["rows"]}

    def everything(self, **arguments):
        types = [kind for kind in self.call("list_memory_types")["memoryTypes"] if kind["kind"] != "bus"]
        counts = [self.call("get_access_summary", type=kind["name"], **arguments)["rows"] for kind in types]
        for kind, (row,) in zip(types, counts):
            if kind["cpuType"] != types[0]["cpuType"]:  # a second processor's stamps depend on when it caught up
                del row["firstStamp"], row["lastStamp"]
        return counts, [self.profile(cpuType=cpu, **arguments)[1] for cpu in sorted({kind["cpuType"] for kind in types})]

    def play_a_history(self):
        self.advance(20)
        self.call("save_state_file", path="middle.state")
        self.call("play_input", sequence=[{"frames": 4, "buttons": ["left", "a"]}])
        self.call("load_state_file", path="middle.state")
        self.advance(3)
        self.call("reset")
        self.advance(10)
        self.call("step_scanline", count=37)

    @on_every_system
    def test_known_counts(self, system):
        cdl = {} if self.demo.code == "prgRom" else {"cdl": True}  # the default for ROM alone
        self.advance(40)
        self.call("reset_access_counters")
        self.advance(20)
        reply = self.call("get_access_summary", ranges=[{"label": "update_player"}, {"label": "unused_data", "length": 16}, {"label": "nowhere"}], **cdl)
        ran, unused, unknown = reply["rows"]
        self.assertEqual((reply["sinceFrame"], reply["frames"], reply["neverAccessed"], reply["unresolved"]), (40, 20, 1, 1))
        self.assertEqual((ran["execFirstByte"], ran["verdict"], ran["cdlFlags"] & 9), (20, "accessed", 9))
        self.assertEqual((unused["verdict"], unused["firstStamp"], unused["length"]), ("never_accessed", None, 16))
        self.assertIn("nowhere", unknown["error"])
        self.assertEqual(self.count("frame_counter")["write"], 20)
        self.assertLess(ran["firstStamp"], ran["lastStamp"])
        self.assertEqual((self.count("new_game", **cdl)["verdict"], self.count("new_game", cdl=False)["verdict"]), ("accessed", "never_accessed"))

    @on_every_system
    def test_replay_gives_what_live_counting_gives(self, system):
        fresh = self.call("get_rom_info")["path"]
        self.everything()
        self.play_a_history()
        self.advance(2)
        live, state = self.everything(), self.state_hash()
        self.call("load_rom", path=fresh)
        self.play_a_history()
        self.everything()
        self.advance(2)
        self.assertEqual(self.everything(), live)
        self.assertEqual(self.state_hash(), state)
        reply = self.call("get_access_summary")
        self.assertEqual((reply["sinceFrame"], reply["timeJumps"], reply["frames"] - reply["replayedFrames"]), (0, 2, 2))

    @on_every_system
    def test_counts_agree_with_count_breakpoints(self, system):
        types = [kind for kind in self.call("list_memory_types")["memoryTypes"] if kind["kind"] != "bus"]
        cases = [(kind, access) for kind in types for access in ("exec", "read", "write")]
        self.call("set_breakpoints", breakpoints=[
            {"memType": kind["name"], "startAddress": 0, "endAddress": kind["size"] - 1, "callbackType": access, "action": "count"}
            for kind, access in cases])
        self.advance(4 if system == "n64" else 25)  # each frame there writes a whole picture
        expected = [row["count"] for row in self.call("get_breakpoint_hits")["counts"]]
        counts = [self.call("get_access_summary", type=kind["name"])["rows"][0][access] for kind, access in cases]
        # A wide access is one hit, and counts for each of its bytes.
        widest = [8 if system == "n64" and access != "exec" else 1 for _, access in cases]
        self.assertEqual([min(max(count, hits), hits * size) for count, hits, size in zip(counts, expected, widest)], counts)

    @on_every_system
    def test_the_profile_adds_up(self, system):
        self.advance(40)
        self.profile(action="start")
        before = self.call("get_timing_info")["cycleCount"]
        self.advance(160)
        reply, rows = self.profile(action="stop", count=1000)
        self.assertEqual(reply["totalCycles"], self.call("get_timing_info")["cycleCount"] - before)
        self.assertEqual(sum(row["exclusiveCycles"] for row in rows.values()), reply["totalCycles"])
        outermost = [row for row in rows.values() if row["kind"] != "call"]
        self.assertEqual(sum(row["inclusiveCycles"] for row in outermost), reply["totalCycles"])
        self.assertGreater(sum(row["callCount"] for row in outermost), 158)
        player, collisions, death = rows["update_player"], rows["check_collisions"], rows["lose_life"]
        self.assertEqual((player["callCount"], player["callsPerFrame"], death["callCount"]), (160, 1, 1))
        self.assertTrue(0 < player["minCycles"] <= player["averageCycles"] <= player["maxCycles"])
        self.assertGreaterEqual(collisions["inclusiveCycles"], collisions["exclusiveCycles"] + death["inclusiveCycles"])
        self.advance(5)
        self.assertEqual(self.profile(count=1000)[1], rows)
        self.assertEqual(list(self.profile(filter="UPDATE_PL")[1]), ["update_player"])
        self.assertIn("lose_life", self.profile(filter=f"${death['pc']:04x}")[1])
        busiest, top = self.profile(sort="calls", count=2)
        self.assertEqual([row["callCount"] for row in top.values()], sorted(row["callCount"] for row in rows.values())[:-3:-1])
        self.assertTrue(busiest["truncated"])
        cleared = self.profile(action="reset")[0]
        self.assertEqual((cleared["rows"], cleared["collecting"]), ([], False))

    def test_exact_cycles_with_recursion_and_a_stack_that_overflows(self):
        # The main loop calls $C010 with X = 3, which calls itself until X is 0. $C020 calls itself for ever.
        program = bytes.fromhex("A2 03 20 10 C0 4C 00 C0").ljust(16, b"\0") + bytes.fromhex("CA F0 03 20 10 C0 60").ljust(16, b"\0")
        program = (program + bytes.fromhex("20 20 C0")).ljust(0x3FFA, b"\0") + b"\x00\xc0" * 3
        (self.folder / "calls.nes").write_bytes(b"NES\x1a\x01\x00".ljust(16, b"\0") + program)
        self.call("load_rom", path="calls.nes")
        self.call("step_instruction", count=14 * 5)
        row = next(row for row in self.profile()[1].values() if row["address"] == 0x10)
        figures = [row[key] for key in ("callCount", "minCycles", "maxCycles", "inclusiveCycles", "exclusiveCycles")]
        self.assertEqual(figures, [15, 11, 43, 5 * 43, 5 * 43])
        self.call("set_cpu_state", state={"pc": 0xC020})
        self.call("step_instruction", count=1000)
        reply, rows = self.profile(sort="calls")
        self.assertEqual(reply["rows"][0]["callCount"], 1000)
        self.assertEqual(sum(row["exclusiveCycles"] for row in rows.values()), reply["totalCycles"])

    def test_they_say_from_when_they_count(self):
        self.call("load_rom", path="builtin:sms-demo")
        self.advance(3700)
        reply, rows = self.profile()
        self.assertEqual((reply["sinceFrame"], reply["replayedFrames"]), (100, 3600))
        self.assertIn("frame 100", reply["warnings"][0])
        self.assertEqual(self.count("frame_counter", replayFrames=7)["write"], 7)
        hurried = self.call("get_access_summary", ranges=[{"label": "frame_counter"}], replayFrames=3600, timeoutMs=1)
        self.assertEqual((hurried["stopReason"], hurried["rows"][0]["write"]), ("timeout", 3700 - hurried["sinceFrame"]))

    def test_they_outlast_a_rewind_and_a_reload_and_can_be_switched_off(self):
        self.call("load_rom", path="builtin:nes-demo")
        self.advance(40)
        self.call("reset_access_counters")
        self.profile(action="start")
        self.advance(10)
        self.call("rewind", frames=5)
        self.advance(5)
        self.assertEqual((self.count("update_player")["exec"], self.profile()[1]["update_player"]["callCount"]), (15, 15))
        self.call("load_rom", path="builtin:nes-demo", reload=True)
        self.advance(30)
        reply, rows = self.profile()
        self.assertEqual((reply["frames"], reply["replayedFrames"]), (30, 0))
        self.assertEqual((self.count("reset")["exec"], self.count("update_player")["exec"]), (1, rows["update_player"]["callCount"]))
        self.assertFalse(self.call("reset_access_counters", enable=False)["collecting"])
        self.advance(2)
        self.assertEqual(self.count("update_player")["exec"], 0)

    def test_ranges_in_every_form_and_bad_ones(self):
        self.call("load_rom", path="builtin:snes-demo")
        self.advance(10)
        row = self.count("reset")
        start, cpu = row["start"], 0x8000 + row["start"]
        ranges = [{"start": start, "end": start + 3}, {"cpuStart": cpu, "cpuEnd": cpu + 3}, {"label": "reset", "length": 4}]
        (self.folder / "ranges.json").write_text(json.dumps({"ranges": ranges + [{"label": "never_called", "length": 1}]}))
        rows = self.call("get_access_summary", rangesPath="ranges.json", nonzeroOnly=True)["rows"]
        self.assertEqual([(r["start"], r["length"], r["execFirstByte"]) for r in rows], [(start, 4, 1)] * 3)
        bad = [{}, {"start": 9, "end": 3}, {"label": "lives"}, {"start": 1 << 24}]
        self.assertEqual(self.call("get_access_summary", type="prgRom", ranges=bad)["unresolved"], 4)
        self.assertEqual(self.call("get_access_summary", ranges=[{"start": 0, "end": 0xFFFFFF}])["unresolved"], 0)
        many = [{"start": offset} for offset in range(300)]
        page = self.call("get_access_summary", ranges=many)
        self.assertEqual(self.call("get_access_summary", ranges=many, first=page["nextFirst"])["rows"][0]["start"], len(page["rows"]))
        (self.folder / "ranges.json").write_text("{}")
        self.refused("invalid_argument", "get_access_summary", rangesPath="ranges.json")
        self.refused("invalid_argument", "get_profiler_data", action="start", replayFrames=5)
        self.refused("unknown_cpu_type", "get_profiler_data", cpuType="z80")


class AskingAgain(MeterTest):
    def test_a_first_count_that_timed_out_is_tried_again(self):
        self.call("load_rom", path="builtin:sms-demo")
        self.advance(300)
        hurried = self.call("get_access_summary", ranges=[{"label": "reset"}], timeoutMs=1)
        self.assertEqual(hurried["stopReason"], "timeout")
        self.assertEqual(self.count("reset")["exec"], 1)
