// The host for JavaScript and TypeScript. docs/protocol.md has the messages.
import { readSync, writeSync, writevSync } from "node:fs";
import { Session } from "node:inspector";
import { register } from "node:module";
import { fileURLToPath, pathToFileURL } from "node:url";
import { Dice } from "./dice.mjs";

const [RESET, ACT, , REDEAL, SCRIPT, DRAW, CLICK] = Array(8).keys();
const FACTS = "name players maxSteps decisionsPerSecond senses actions teams roles groups perfectInformation".split(" ");
const FRAME = /^\s+at (?:.* \()?(?:async )?((?:file:|\/|\w:).*?):(\d+):\d+\)?$/gm;
const OURS = new URL(".", import.meta.url).href;

const dice = new Dice();
const random = (Math.random = dice.uniform);
const states = [];
let game;
let calling = "loading";

function reply(kind, content) {
  const marker = Buffer.from(`<evoarena:${kind}${content.length.toString(16).padStart(8, "0")}>`);
  let sent = writevSync(1, [marker, content]) - marker.length;
  while (sent < content.length) sent += writeSync(1, content, sent);
}

const replyJson = (kind, value) => reply(kind, Buffer.from(JSON.stringify(value)));
const isUsers = (url) => url.startsWith("file:") && !url.startsWith(OURS) && !url.includes("/node_modules/");
const asUrl = (place) => (place.startsWith("file:") ? place : pathToFileURL(place).href);

function replyError(error) {
  const [, file, line] = [...String(error?.stack).matchAll(FRAME)].find(([, file]) => isUsers(asUrl(file))) ?? [];
  replyJson("E", { function: calling, message: String(error), file: file && fileURLToPath(asUrl(file)), line: +line });
}

function read(bytes, size) {
  for (let got = 0, more; got < size; got += more) {
    if (!(more = readSync(0, bytes, got, size - got))) process.exit(0);
  }
}

function loadedFiles() {
  const session = new Session();
  const urls = [];
  session.connect();
  session.on("Debugger.scriptParsed", ({ params }) => urls.push(params.url));
  session.post("Debugger.enable");
  session.disconnect();
  return urls.filter(isUsers).map((url) => fileURLToPath(url));
}

async function loadGame(file, name) {
  register("./imports.mjs", import.meta.url);
  game = (await import(pathToFileURL(file)))[name || "default"];
  if (typeof game !== "object" || !game) throw `the file must export the game as an object, as in: export ${name ? `const ${name} =` : "default"} { name, senses, ... }`;
  const members = [...Object.keys(game), ...Object.getOwnPropertyNames(Object.getPrototypeOf(game) ?? {})];
  const facts = Object.fromEntries(FACTS.map((fact) => [fact, game[fact]]));
  const scripted = Object.keys(game.scripted ?? {});
  const present = members.filter((member) => game[member] != null);
  replyJson("J", { protocol: 1, facts, members: present, scripted, files: loadedFiles(), drops_writes: true });
}

// Buffers for a request and its reply, with the views of each row that the game's functions get.
class Messages {
  constructor(count, players, senses, actions, options) {
    const padded = (size) => 8 * Math.ceil(size / 8);
    const bySeat = (make) => Array.from({ length: players }, (_, seat) => make(seat));
    const firstSense = 16 + 8 * players;
    const firstFlag = firstSense + 4 * players * senses;
    this.senseCount = senses;
    this.requestSize = padded(24 + 4 * Math.max(players * actions, 2));
    this.replySize = padded(firstFlag + players * (1 + options));
    this.request = new Uint8Array(count * this.requestSize);
    this.reply = new Uint8Array(count * this.replySize);
    this.asked = new Int32Array(this.request.buffer);
    this.told = new Int32Array(this.reply.buffer);
    this.rows = Array.from({ length: count }, (_, row) => {
      const [request, from] = [this.request.buffer, row * this.requestSize];
      const [reply, to] = [this.reply.buffer, row * this.replySize];
      return {
        asked: from / 4,
        told: to / 4,
        acting: to + firstFlag,
        actions: bySeat((seat) => new Float32Array(request, from + 24 + 4 * seat * actions, actions)),
        rewards: new Float64Array(reply, to + 16, players),
        senses: bySeat((seat) => new Float32Array(reply, to + firstSense + 4 * seat * senses, senses)),
        allowed: bySeat((seat) => new Uint8Array(reply, to + firstFlag + players + seat * options, options)),
      };
    });
  }
}

function given(state) {
  if (typeof state !== "object" || !state) throw `it must return the state as an object, and gave ${state}`;
  return state;
}

// Carry out a command that is answered by observations.
function advance(command, count, { rows, asked, told, reply }) {
  for (let number = 0; number < count; number++) {
    const row = rows[number];
    const slot = asked[row.asked + 2];
    const source = asked[row.asked + 3];
    let isOver = false;
    dice.low = asked[row.asked];
    dice.high = asked[row.asked + 1];
    if (command === RESET) {
      calling = "reset";
      states[slot] = given(game.reset(random));
    } else if (source >= 0) {
      calling = "copy";
      states[slot] = given(game.copy(states[source]));
    }
    const state = states[slot];
    if (command === ACT) {
      calling = "act";
      isOver = game.act(state, row.actions, row.rewards, random);
      if (typeof isOver === "object" && isOver) throw "it must return whether the episode is over, and cannot be async";
    } else if (command === REDEAL) {
      calling = "redeal";
      game.redeal(state, asked[row.asked + 4], random);
    }
    told[row.told] = dice.low;
    told[row.told + 1] = dice.high;
    told[row.told + 2] = isOver ? 1 : 0;
    told[row.told + 3] = -1;
    if (!isOver && !asked[row.asked + 5]) observe(state, row, reply);
    else if (game.winner) {
      calling = "winner";
      const team = game.winner(state);
      told[row.told + 3] = Number.isInteger(team) ? team : -2;
    }
  }
}

function observe(state, row, reply) {
  for (let seat = 0; seat < row.senses.length; seat++) {
    calling = "acting";
    if (game.acting && !game.acting(state, seat)) continue;
    reply[row.acting + seat] = 1;
    calling = "sense";
    game.sense(state, seat, row.senses[seat]);
    const allowed = row.allowed[seat];
    for (let option = 0; option < allowed.length; option++) allowed[option] = 1;
    calling = "legal";
    game.legal?.(state, seat, allowed);
  }
}

function runScript(name, count, { rows, asked }) {
  calling = `the scripted player '${name}'`;
  for (let number = 0; number < count; number++) {
    const { asked: at, actions } = rows[number];
    dice.low = asked[at];
    dice.high = asked[at + 1];
    game.scripted[name](states[asked[at + 2]], asked[at + 4], actions[0], random);
    asked[at] = dice.low;
    asked[at + 1] = dice.high;
  }
}

function drawing(state) {
  const calls = [];
  const recorder = (shape) => [shape, (...values) => calls.push([shape, ...values])];
  calling = "draw";
  game.draw(state, Object.fromEntries(["view", "rect", "circle", "line", "text"].map(recorder)));
  return calls;
}

function answer(command, count, argument, messages) {
  const state = states[messages.asked[2]];
  if (command <= REDEAL) {
    const content = messages.reply.subarray(0, count * messages.replySize).fill(0);
    advance(command, count, messages);
    reply("R", content);
  } else if (command === SCRIPT) {
    runScript(Object.keys(game.scripted)[argument], count, messages);
    reply("R", messages.request.subarray(0, count * messages.requestSize));
  } else if (command === DRAW) {
    replyJson("J", drawing(state));
  } else if (command === CLICK) {
    calling = "click";
    replyJson("J", game.click(state, ...new Float32Array(messages.request.buffer, 24, 2)) ?? null);
  }
}

// The event loop never runs again, so printing must not wait for it.
for (const stream of [process.stdout, process.stderr]) {
  stream._handle?.setBlocking?.(true);
  stream.write = (text) => writeSync(1, text) >= 0;
}
try {
  await loadGame(process.argv[2], process.argv[3]);
} catch (error) {
  if (error instanceof SyntaxError) throw error; // only Node's own report has a syntax error's line
  replyError(error);
}
const header = new Int32Array(8);
const headerBytes = new Uint8Array(header.buffer);
let messages;
for (;;) {
  read(headerBytes, 32);
  const count = header[1];
  if (messages?.senseCount !== header[4] || count > messages.rows.length) {
    messages = new Messages(count, ...header.subarray(3, 7));
  }
  read(messages.request, count * messages.requestSize);
  try {
    answer(header[0], count, header[2], messages);
  } catch (error) {
    replyError(error);
  }
}
