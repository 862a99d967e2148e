// The keyboard, the gamepad and the buttons under the screen, as what the player holds.

/** @type {[code: string, legend: string, button: string][]} */
const PAD_KEYS = [
    ["ArrowLeft", "←", "left"], ["ArrowUp", "↑", "up"], ["ArrowDown", "↓", "down"], ["ArrowRight", "→", "right"],
    ["KeyX", "X", "a"], ["KeyZ", "Z", "b"], ["KeyS", "S", "x"], ["KeyA", "A", "y"], ["KeyQ", "Q", "l"], ["KeyW", "W", "r"],
    ["KeyC", "C", "z"], ["KeyJ", "J", "cam_left"], ["KeyI", "I", "cam_up"], ["KeyK", "K", "cam_down"], ["KeyL", "L", "cam_right"],
    ["ShiftRight", "Right ⇧", "select"], ["Enter", "Enter", "start"],
];
/** In the order of the standard gamepad's buttons. */
const GAMEPAD_BUTTONS = ["b", "a", "y", "x", "l", "r", "z", "z", "select", "start", "", "", "up", "down", "left", "right"];
/**
 * What computers call the host's keys, where that is not just the key's name in lower case.
 * @type {Record<string, string[]>}
 */
const KEY_NAMES = {
    " ": ["space"], Control: ["ctrl", "symbol"], Alt: ["symbol"], Tab: ["tab", "extend"], Home: ["edit"], Insert: ["graphics"],
    ArrowLeft: ["left"], ArrowUp: ["up"], ArrowDown: ["down"], ArrowRight: ["right"],
    Pause: ["break"],
};
const FULL_TILT = 100;
const DEAD_ZONE = 0.15;

class PlayerInput {
    /** @type {?MachineReport} */
    machine = null;
    page = 0;
    /** @type {Map<string, string>} What each held key typed, by its place. */
    keys = new Map();
    /** @type {Set<string>} Buttons held on the page itself. */
    touched = new Set();
    sent = "";
    /** @type {Promise<unknown>} */
    sending = Promise.resolve();

    constructor() {
        addEventListener("keydown", (event) => this.press(event));
        addEventListener("keyup", (event) => this.keys.delete(event.code) && this.send());
        addEventListener("blur", () => (this.keys.clear(), this.send()));
        for (const ending of ["pointerup", "pointercancel"])
            addEventListener(ending, () => (this.touched.clear(), this.send()));
        byId("pad").addEventListener("pointerdown", ({ target }) => {
            const button = /** @type {HTMLElement} */ (target).closest("button");
            if (button) this.touched.add(button.value);
            this.send();
        });
        addEventListener("gamepadconnected", () => this.pollGamepad());
    }

    /** @param {KeyboardEvent} event */
    press(event) {
        if (!this.machine || event.metaKey || (event.target !== document.body && event.target !== byId("stage"))) return;
        const isForMachine = this.machine.hasKeyboard
            ? !["F11", "F12"].includes(event.key) && (event.key !== "Tab" || (event.target === byId("stage") && !event.shiftKey))
            : !event.ctrlKey && !event.altKey && PAD_KEYS.some(([code]) => code === event.code);
        if (!isForMachine) return;
        event.preventDefault();
        if (!event.repeat) this.keys.set(event.code, event.key);
        this.send();
    }

    pollGamepad() {
        this.send();
        if (navigator.getGamepads().some(Boolean)) requestAnimationFrame(() => this.pollGamepad());
    }

    heldKeys() {
        const typed = [...this.keys.values()];
        const isSymbol = (/** @type {string} */ key) => key.length === 1 && !/[a-z0-9 ]/i.test(key);
        const symbol = typed.filter(isSymbol).pop();
        // The machine has its own way to each symbol, which the host's Shift would spoil.
        const named = typed.filter((key) => !isSymbol(key) && !(symbol && key === "Shift"));
        return { keys: named.flatMap((key) => KEY_NAMES[key] ?? [key.toLowerCase()]), character: symbol?.charCodeAt(0) };
    }

    /** @param {MachineReport} machine */
    heldPad(machine) {
        const buttons = new Set(this.touched);
        for (const [code, , button] of machine.hasKeyboard ? [] : PAD_KEYS) if (this.keys.has(code)) buttons.add(button);
        const axis = (/** @type {string} */ less, /** @type {string} */ more) => +buttons.delete(more) - +buttons.delete(less);
        // Where there is a stick, games are played with it, so the arrows tilt it.
        let tilt = machine.hasStick ? [axis("left", "right"), axis("down", "up")] : [0, 0];
        const gamepad = navigator.getGamepads?.().find(Boolean);
        if (gamepad) {
            const [x = 0, y = 0, cameraX = 0, cameraY = 0] = gamepad.axes;
            gamepad.buttons.forEach(({ pressed }, index) => pressed && buttons.add(GAMEPAD_BUTTONS[index] ?? ""));
            if (machine.hasKeyboard && (buttons.has("a") || buttons.has("b"))) buttons.add("fire");
            const leaning = machine.hasStick
                ? { cam_left: -cameraX, cam_right: cameraX, cam_up: -cameraY, cam_down: cameraY }
                : { left: -x, right: x, up: -y, down: y };
            for (const [button, amount] of Object.entries(leaning)) if (amount > 0.5) buttons.add(button);
            if (machine.hasStick && Math.hypot(x, y) > DEAD_ZONE) tilt = [x, -y];
        }
        return { buttons: [...buttons], axes: tilt.map((part) => Math.round(part * FULL_TILT)) };
    }

    /** One at a time, so that a release never overtakes its press. */
    send() {
        if (!this.machine) return;
        const held = { page: this.page, ...this.heldPad(this.machine), ...(this.machine.hasKeyboard && this.heldKeys()) };
        if (JSON.stringify(held) === this.sent) return;
        this.sent = JSON.stringify(held);
        this.sending = this.sending.then(() => post("input", held)).catch(() => (this.sent = ""));
    }
}

/** @param {MachineReport} machine */
function showPad(machine) {
    const chips = PAD_KEYS.filter(([, , name]) => name in machine.buttons).map(([, legend, alias]) => {
        const name = machine.buttons[alias];
        const chip = element("button", machine.held.includes(name) ? "held" : "", element("kbd", "", legend), name);
        return Object.assign(chip, { value: name, tabIndex: -1 });
    });
    const hint = element("span", "", "Your keys go to the machine's keyboard, and a gamepad is its joystick.");
    setChildren(byId("pad"), machine.hasKeyboard ? [hint] : chips);
}
