// Loaded before a JavaScript bot: the three functions that the contest gives it.
"use strict";
const { readSync } = require("node:fs");

const NEWLINE = 10;
let unread = Buffer.alloc(0);

globalThis.print = (...values) => console.log(values.join(" "));
globalThis.printErr = (...values) => console.error(values.join(" "));

globalThis.readline = () => {
  while (!unread.includes(NEWLINE)) {
    const chunk = Buffer.alloc(4096);
    const size = readSync(0, chunk);
    if (size === 0) process.exit(0); // the game is over
    unread = Buffer.concat([unread, chunk.subarray(0, size)]);
  }
  const end = unread.indexOf(NEWLINE);
  const line = unread.toString("utf8", 0, end);
  unread = unread.subarray(end + 1);
  return line;
};

// The arena sends a turn's first byte ahead of the rest. A bot that listens for "data" still gets whole lines.
const openStdin = Object.getOwnPropertyDescriptor(process, "stdin").get;
Object.defineProperty(process, "stdin", {
  configurable: true,
  get() {
    const stdin = openStdin.call(process);
    const push = stdin.push.bind(stdin);
    stdin.push = (chunk) => {
      if (chunk === null) return push(null);
      unread = Buffer.concat([unread, chunk]);
      const lines = unread.subarray(0, unread.lastIndexOf(NEWLINE) + 1);
      unread = unread.subarray(lines.length);
      return push(lines);
    };
    Object.defineProperty(process, "stdin", { value: stdin });
    return stdin;
  },
});
