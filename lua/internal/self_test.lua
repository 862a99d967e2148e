-- The Lua half of the self_test tool. Its result has true or false for each feature.
local bus, ram, on = emu.memType.cpu, emu.memType.workRam, emu.eventType
local checks = { memoryReadCallback = false, memoryWriteCallback = false, memoryExecCallback = false, setInput = false }

local before = emu.read(0, ram)
local state = emu.createSavestate()
emu.write(0, before ~ 0xFF, ram)
checks.readWrite = emu.read(0, ram) == before ~ 0xFF
emu.loadSavestate(state)
checks.luaSavestate = emu.read(0, ram) == before

for kind, check in pairs({ read = "memoryReadCallback", write = "memoryWriteCallback", exec = "memoryExecCallback" }) do
  local reference
  reference = emu.addMemoryCallback(function()
    checks[check] = true
    emu.removeMemoryCallback(reference)
  end, emu.callbackType[kind], 0, emu.getMemorySize(bus) - 1)
end

local polled = false
emu.addEventCallback(function()
  emu.setInput({ up = true }, 0)
  polled = true
end, on.inputPolled)
emu.addEventCallback(function()
  checks.setInput = polled and emu.getInput(0).up
end, on.startFrame)

checks.sandbox = not (io or os or package or debug or require or dofile or loadfile or string.dump)
checks.writeFileSandbox = emu.mcp.writeFile("inside.bin", "x") == true and not emu.mcp.writeFile("../outside.bin", "x")

emu.mcp.onReport(function()
  local size = emu.getScreenSize()
  checks.screenBuffer = size.width > 0 and #emu.getScreenBuffer() == size.width * size.height
  -- A program that runs from RAM has only read its ROM.
  local place = emu.convertAddress(emu.getState()["cpu.pc"])
  local wanted = place and place.memType ~= emu.memType.prgRom and 3 or 1
  checks.cdl = false
  local log = emu.getCdlData(emu.memType.prgRom)
  for offset = 0, #log do
    checks.cdl = log[offset] & wanted ~= 0
    if checks.cdl then
      break
    end
  end
  emu.mcp.result(checks)
end)
emu.log("self test")
