"""Running backwards."""
import random

from harness import ServerTest, on_every_system

BUTTONS = ["up", "down", "left", "right", "a"]


class Walk(ServerTest):
    def act(self, chance):
        kind = chance.randrange(8)
        if kind < 3:
            self.call("set_input", buttons=chance.sample(BUTTONS, chance.randrange(3)))
        elif kind < 5:
            self.call("write_memory", address=chance.choice(["player_y", "score", "lives"]), data=[chance.randrange(1, 120)])
        elif kind == 5:
            self.call("write_memory", address="game_title", data=[chance.randrange(65, 90)])
        elif kind == 6:
            self.call("write_memory", type=self.demo.video, address=self.demo.video_start + chance.randrange(0x800), data=[chance.randrange(256)])
        else:
            self.call("set_cpu_state", state={self.demo.register: chance.randrange(256)})

    def look(self):
        return self.state_hash(), self.read("game_title"), self.call("take_screenshot", returnImage=False)["sha1"]

    @on_every_system
    def test_a_random_walk_meets_what_it_saw_on_the_way_out(self, system):
        chance = random.Random(system)
        frame = self.advance(35)["frame"]
        seen = {frame: self.look()}
        for _ in range(70):
            move = chance.random()
            if move < 0.35:
                self.act(chance)
                seen = {at: view for at, view in seen.items() if at < frame} | {frame: self.look()}
            elif move < 0.7 or frame == min(seen):
                ahead = [at for at in seen if at > frame]
                frame = self.advance(chance.choice(ahead) - frame if ahead else chance.randrange(1, 25))["frame"]
                self.assertEqual(seen.setdefault(frame, self.look()), self.look())
            else:
                target = chance.choice([at for at in seen if at < frame][-4:])
                reply = self.call("rewind", frames=frame - target)
                self.assertEqual((reply["frame"], reply["framesRewound"]), (target, frame - target))
                frame = target
                self.assertEqual(self.look(), seen[frame])

    @on_every_system
    def test_steps_are_undone_exactly(self, system):
        chance = random.Random(system)
        self.advance(40)
        for processor in self.call("get_rom_info")["cpuTypes"]:
            trail = []
            for _ in range(12):
                if chance.random() < 0.3:
                    self.act(chance)
                count = chance.choice([1, 1, 2, 7, 300, 2500])
                trail.append((count, self.state_hash(), self.call("get_emulator_state", cpuType=processor)["cpu"]))
                self.call("step_instruction", count=count, cpuType=processor)
            for count, state_hash, registers in reversed(trail):
                self.assertEqual(self.call("step_back", count=count, cpuType=processor)["cpu"], registers)
                self.assertEqual(self.state_hash(), state_hash)

    @on_every_system
    def test_step_back_retraces_a_run(self, system):
        self.advance(45)
        for processor in self.call("get_rom_info")["cpuTypes"]:
            rows = self.call("get_execution_trace", maxRowCount=40, cpuType=processor)["rows"]
            self.assertEqual([self.call("step_back", cpuType=processor)["cpu"]["pcHex"] for _ in rows], [row["pcHex"] for row in rows])


class Rewind(ServerTest):
    def setUp(self):
        super().setUp()
        self.call("load_rom", path="builtin:snes-demo")

    def test_asking_beyond_history_says_how_far_it_reaches_and_changes_nothing(self):
        start = self.state_hash()
        self.refused("rewind_unavailable", "rewind", frames=1)
        self.refused("rewind_unavailable", "step_back")
        ran = self.advance(70)["instructionsExecuted"]
        before = self.state_hash()
        self.assertEqual(self.refused("rewind_insufficient_history", "rewind", seconds=2).details["rewindAvailableFrames"], 70)
        self.assertEqual(self.refused("rewind_insufficient_history", "step_back", count=ran + 1).details["rewindAvailableInstructions"], ran)
        self.assertEqual(self.state_hash(), before)
        self.assertEqual(self.call("rewind", seconds=1)["frame"], 10)
        self.assertTrue(self.call("rewind", frames=99, allowPartial=True)["partial"])
        self.assertEqual(self.state_hash(), start)

    def test_across_resets_state_loads_and_cheats(self):
        self.advance(50)
        self.call("save_state_file", path="s.mss")
        trail = []
        for tool, arguments in [
            ("reset", {}),
            ("edit_cheats", {"add": [{"address": "lives", "value": 7}]}),
            ("load_state_file", {"path": "s.mss"}),
            ("reset", {"mode": "power"}),
        ]:
            self.advance(20)
            trail.append((self.state_hash(), self.png()))
            self.advance(20)
            self.call(tool, **arguments)
        self.advance(20)
        end = self.state_hash()
        for view in reversed(trail):
            self.call("rewind", frames=40)
            self.assertEqual((self.state_hash(), self.png()), view)
        self.assertEqual(self.byte("lives"), 3)
        self.advance(160)
        self.assertEqual((self.state_hash(), self.byte("lives")), (end, 7))

    def test_acting_in_the_past_drops_the_future_and_ends_a_timed_press(self):
        self.advance(40)
        start = self.byte("player_x")
        self.call("set_input", buttons=["right"], frames=20)
        self.call("write_memory", address="lives", data=[9])
        self.advance(5)
        self.call("rewind", frames=15)
        self.call("write_memory", address="score", data=[0])
        self.advance(30)
        self.assertEqual((self.byte("lives"), self.byte("player_x")), (3, start + 20))

    def test_a_small_budget_keeps_recent_history_exact(self):
        self.restart("--history-mb=1")
        self.call("load_rom", path="builtin:snes-demo")
        noise = random.Random(1)
        for _ in range(30):
            self.call("write_memory", type="workRam", address="$10000", hex=noise.randbytes(60000).hex())
            self.advance(30)
        reach = self.refused("rewind_insufficient_history", "rewind", frames=900).details["rewindAvailableFrames"]
        end = self.state_hash()
        self.assertTrue(0 < reach < 900)
        self.call("rewind", frames=reach)
        self.assertGreater(len(self.picture().colours()), 20)
        self.advance(reach)
        self.assertEqual(self.state_hash(), end)


class Searches(ServerTest):
    @on_every_system
    def test_run_back_visits_the_hits_in_reverse(self, system):
        self.advance(40)
        self.refused("missing_argument", "run_back")
        for kind, address in [("exec", "update_player"), ("write", "frame_counter")]:
            self.call("set_breakpoints", breakpoints=[{"callbackType": kind, "startAddress": address}])
            stops = [(self.call("advance_frame", frames=5)["break"], self.state_hash()) for _ in range(4)]
            for stop in reversed(stops[:-1]):
                self.assertEqual((self.call("run_back")["break"], self.state_hash()), stop)
            self.assertEqual(self.call("advance_frame", frames=5)["break"], stops[1][0])

    @on_every_system
    def test_run_back_to_where_a_condition_last_held(self, system):
        self.advance(260)
        before = self.state_hash()
        reply = self.call("run_back", condition="[lives] == 3", maxFrames=20)
        self.assertEqual((reply["met"], reply["framesSearched"], self.state_hash()), (False, 20, before))
        reply = self.call("run_back", condition="[lives] == 3")
        self.assertEqual((reply["stopReason"], self.byte("lives")), ("condition", 3))
        self.call("step_instruction")
        self.assertEqual(self.byte("lives"), 2)
        self.assertEqual(self.pc(self.call("run_back", condition={"type": "pcEquals", "pc": "main_loop"})), self.address_of("main_loop"))

    @on_every_system
    def test_the_last_writes_agree_with_a_logging_breakpoint(self, system):
        places = [{"address": "score"}, {"address": "lives"}, {"address": self.demo.video_start + 1, "type": "oam" if system in ("snes", "nes") else self.demo.video}]
        breakpoints = [{"callbackType": "write", "action": "log", "maxLogged": 9999, "startAddress": place["address"], "memType": place.get("type")} for place in places]
        self.call("set_breakpoints", breakpoints=breakpoints)
        self.call("play_input", sequence=[{"frames": 160}, {"frames": 25, "buttons": ["down"]}])
        before = self.state_hash()
        fields = ("frame", "cycle", "pc", "value", "oldValue", "source", "disassembly")
        for number, place in enumerate(places):
            logged = self.call("get_breakpoint_hits", id=number, max=9999)["hits"][::-1][:100]
            found = self.call("find_last_write", count=100, **place)["writes"]
            self.assertTrue(logged)
            self.assertEqual([[row[field] for field in fields] for row in found], [[row[field] for field in fields] for row in logged])
        self.assertEqual(self.state_hash(), before)

    @on_every_system
    def test_a_tool_is_a_writer_too(self, system):
        self.advance(210)
        self.call("write_memory", address="lives", data=[2])
        self.advance(3)
        writes = self.call("find_last_write", address="lives", count=2)["writes"]
        self.assertEqual([(write["source"], write["value"]) for write in writes], [("tool", 2), ("cpu", 2)])
        self.assertEqual((writes[0]["frame"], writes[1]["callstack"][0]["targetLabel"]), (210, "lose_life"))
        self.assertEqual(self.call("find_last_write", address="lives", onlyChanges=True)["writes"][0]["source"], "cpu")
        self.assertEqual(self.call("find_last_write", address="unused_data")["writes"], [])
        self.assertEqual(self.call("find_last_write", address="unused_data", timeoutMs=0)["stopReason"], "timeout")

    def test_the_sound_processor(self):
        self.call("load_rom", path="builtin:snes-demo")
        self.advance(70)
        self.call("set_input", buttons=["a"], frames=10)
        write = self.call("find_last_write", type="spcDspRegisters", address="$17")["writes"][0]
        self.assertTrue(write["cpuType"] == "spc" and 70 <= write["frame"] < 75)
        self.call("set_breakpoints", breakpoints=[{"cpuType": "spc", "startAddress": write["pc"]}])
        self.assertEqual(self.call("run_back", cpuType="spc")["cpu"]["pc"], write["pc"])


class RunningOutOfTime(ServerTest):
    def test_the_reply_says_what_to_do(self):
        self.call("load_rom", path="builtin:sms-demo")
        self.advance(600)
        for tool, arguments in (("step_back", {"count": 1000000}), ("run_back", {"condition": "a == 999"})):
            reply = self.call(tool, timeoutMs=1, **arguments)
            self.assertEqual((reply["stopReason"], reply["frame"]), ("timeout", 600))
            self.assertIn("timeoutMs", reply["message"])
