// Usage: node browser.js CHROMIUM URL. Uses the viewer as a person would, on a server that has a demo and TOKEN sesame.
import assert from "node:assert/strict";
import { chromium } from "playwright-core";

const [executablePath, url] = process.argv.slice(2);
const MARKUP = "<img src=x onerror=alert(1)>";

async function call(name, given = {}) {
    const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params: { name, arguments: given } });
    const response = await fetch(`${url}mcp`, { method: "POST", body, headers: { Authorization: "Bearer sesame" } });
    return JSON.parse((await response.json()).result.content[0].text);
}
const value = async (expression) => (await call("evaluate", { expressions: [expression] })).values[0];

async function until(what, condition) {
    for (const giveUp = Date.now() + 90000; !(await condition()); await new Promise((resolve) => setTimeout(resolve, 20)))
        assert(Date.now() < giveUp, `never saw ${what}`);
}

const browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
try {
    const page = await browser.newPage({ viewport: { width: 1280, height: 800 } });
    const faults = [];
    page.on("pageerror", (error) => faults.push(String(error)));
    const shows = (selector, text) => until(`${text} in ${selector}`, async () => (await page.innerText(selector)).includes(text));
    const screen = () => page.evaluate(() => document.getElementById("screen").toDataURL());
    await page.addInitScript(() => {
        const { start } = AudioBufferSourceNode.prototype;
        AudioBufferSourceNode.prototype.start = function (when) {
            window.loudest = Math.max(window.loudest ?? 0, ...this.buffer.getChannelData(0));
            start.call(this, when);
        };
        navigator.getGamepads = () => [window.fakeGamepad ?? null];
    });

    assert.equal((await page.goto(url)).status(), 401);
    await page.fill("input", "sesame");
    await page.keyboard.press("Enter");
    await shows("#activity", "Paused");

    // The demo moves, and the keyboard and a gamepad move its sprite.
    await page.click("#play");
    const pictures = new Set();
    await until("five pictures", async () => pictures.add(await screen()).size >= 5);
    const [x, y] = [await value("[player_x]"), await value("[player_y]")];
    await page.keyboard.down("ArrowRight");
    await until("the sprite go right", async () => (await value("[player_x]")) > x + 10);
    await page.keyboard.up("ArrowRight");
    await until("the release", async () => !(await call("get_input")).mask);
    await page.evaluate(() => {
        window.fakeGamepad = { axes: [0, -1], buttons: [{ pressed: true }] };
        dispatchEvent(new Event("gamepadconnected"));
    });
    await until("the sprite go up", async () => (await value("[player_y]")) < y);
    await until("sound", () => page.evaluate(() => window.loudest > 0.01));
    await page.evaluate(() => (window.fakeGamepad = null));
    await until("the release", async () => !(await call("get_input")).mask);
    await page.click("#play");
    await shows("#activity", "Paused");

    // The input went through the journal: the timeline leads back to before it, and forwards to the same state.
    const frame = (await value("frame")) + 1;
    await page.click("#frame-on");
    await shows("#position", `frame ${frame} `);
    const { stateHash } = await call("get_emulator_state");
    await page.locator("#timeline").fill("30");
    await shows("#position", "frame 30 ");
    assert.equal(await value("[player_x]"), x);
    await page.locator("#timeline").fill(String(frame));
    await shows("#position", `frame ${frame} `);
    assert.equal((await call("get_emulator_state")).stateHash, stateHash);

    await call("run_until", { condition: { type: "pcEquals", pc: "main_loop" } });
    await shows("#routine", "main_loop");
    await page.click("#step");
    await shows("#routine", "wait_for_vblank");
    await shows("#registers", (await value("sp")).toString(16).toUpperCase());
    await page.fill("#add-watch input", "[player_x] + 1000");
    await page.keyboard.press("Enter");
    await shows("#watches", String((await value("[player_x]")) + 1000));
    await page.click("#watches button");
    await until("the watch go", async () => !(await call("edit_notes")).count);

    // What looks like markup is text. A label's name cannot be any, but its comment can.
    await call("edit_labels", { add: [{ name: "never_called", comment: MARKUP, address: "never_called" }] });
    await call("edit_notes", { add: [{ name: MARKUP, address: "never_called" }] });
    await call("load_rom", { path: "builtin:nes-demo", slot: MARKUP });
    await shows("#system", "Nintendo Entertainment System");
    await page.selectOption("#slots", "default");
    await page.click("#bookmarks button");
    for (const selector of ["#game", "#code", "#bookmarks", "#calls", "#slots", "#log"]) await shows(selector, MARKUP);
    assert.equal(await page.locator("img").count(), 0);
    assert.deepEqual(faults, []);
} finally {
    await browser.close();
}
