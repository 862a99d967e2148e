// The routes of src/remote/viewer.c. The files of this folder are joined, in the order of their names, into one script.
"use strict";

/**
 * @typedef {{addressHex: string, text: string, byteCode: string, label?: string, comment?: string,
 *            current?: boolean}} CodeRow
 * @typedef {{id: number, kind: string, name?: string, text?: string, label?: string, expression?: string,
 *            addressHex?: string, absType?: string, absOffset?: number, value?: number, problem?: string}} Note
 * @typedef {{model: string, values: [string, string][], flags: ?string, label: ?string}} Registers
 * @typedef {{frame: number, source: string, text: string}} LogLine
 * @typedef {{slot: string, system: string, game: string, title: ?string, activity: "running" | "driven" | "paused",
 *            frame: number, scanline: number, timeline: {first: number, now: number, last: number},
 *            hasKeyboard: boolean, hasStick: boolean, buttons: Record<string, string>, held: string[],
 *            registers: Registers, code: CodeRow[], notes: Note[], log: LogLine[]}} MachineReport
 * @typedef {{id: number, tool: string, slot: string, arguments: string, outcome: ?string, ms: number}} ToolCall
 * @typedef {{name: string, game: string}} SlotRow
 */

const token = new URLSearchParams(location.search).get("token");
/** @type {Record<string, string>} */
const credentials = token ? { Authorization: `Bearer ${token}` } : {};

/**
 * @param {string} route
 * @param {object} body
 */
function post(route, body) {
    return fetch(`/viewer/${route}`, { method: "POST", headers: credentials, body: JSON.stringify(body) });
}

/**
 * Hands on each part of a slot's stream, until that ends.
 * @param {string} slot Empty for the active one.
 * @param {AbortSignal} signal
 * @param {(letter: string, bytes: Uint8Array<ArrayBuffer>) => void} take
 */
async function readStream(slot, signal, take) {
    const HEAD = 5;
    const response = await fetch(`/viewer/stream?slot=${encodeURIComponent(slot)}`, { headers: credentials, signal });
    if (!response.ok || !response.body) throw new Error((await response.json()).error.message);
    const reader = response.body.getReader();
    let unread = new Uint8Array();
    for (let chunk; !(chunk = await reader.read()).done; ) {
        const joined = new Uint8Array(unread.length + chunk.value.length);
        joined.set(unread);
        joined.set(chunk.value, unread.length);
        unread = joined;
        while (unread.length >= HEAD) {
            const end = HEAD + new DataView(unread.buffer, unread.byteOffset).getUint32(1, true);
            if (unread.length < end) break;
            take(String.fromCharCode(unread[0]), unread.slice(HEAD, end));
            unread = unread.subarray(end);
        }
    }
}
