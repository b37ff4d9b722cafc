import { setText } from "./dom";
import { download } from "./recording";
import type { Shell } from "./shell";

const RETRY_MS = 700;
const HEARTBEAT_MS = 1500;
/** The close code of a server that has too many tabs. */
const TRY_AGAIN_LATER = 1013;

type Handlers<Incoming extends { type: string }> = {
  [Type in Incoming["type"]]: (message: Extract<Incoming, { type: Type }>) => void;
};

export interface Pace {
  paused: boolean;
  speed: number;
}

/** A world's stream, as in viewer/stream.py. It reconnects by itself, and `onOpen` then sets the session up anew. */
export class Connection<Incoming extends { type: string }, Outgoing> {
  readonly pace: Pace = { paused: false, speed: 1 };
  onOpen = () => {};
  onClose = () => {};
  /** Tells the person what a lost connection has reset. */
  describeReset = () => "The view has started again.";
  private socket?: WebSocket;
  private hasOpened = false;
  private requests = 0;
  private readonly unanswered = new Map<number, (isAccepted: boolean) => void>();

  constructor(
    private readonly shell: Shell,
    private readonly world: string,
  ) {}

  get isOpen(): boolean {
    return this.socket?.readyState === WebSocket.OPEN;
  }

  start(handlers: Handlers<Incoming>): void {
    this.connect(handlers);
    // A hidden page falls silent, and the server then stops simulating for it.
    setInterval(() => document.hidden || this.setPace({}), HEARTBEAT_MS);
  }

  send(message: Outgoing | { type: "ack" | "step" | "record" } | ({ type: "pace" } & Pace)): void {
    if (this.isOpen) this.socket?.send(JSON.stringify(message));
  }

  /**
   * Send a command, and learn whether the server accepted it; if not, the person has been told why. The answer comes
   * before the messages that the command causes. Change what the page shows and keeps only once it is accepted.
   */
  request(message: Outgoing): Promise<boolean> {
    this.shell.notices.dropRefusals();
    if (!this.isOpen) {
      this.shell.notify("The server does not answer, so nothing has changed.");
      return Promise.resolve(false);
    }
    const request = ++this.requests;
    this.socket?.send(JSON.stringify({ ...message, request }));
    return new Promise((resolve) => this.unanswered.set(request, resolve));
  }

  setPace(change: Partial<Pace>): void {
    this.send({ type: "pace", ...Object.assign(this.pace, change) });
  }

  private answer(request: number, isAccepted: boolean): void {
    this.unanswered.get(request)?.(isAccepted);
    this.unanswered.delete(request);
  }

  /** Called at a stream's first message and not when it opens, since a stream that the server refuses also opens. */
  private greet(): void {
    this.shell.offline.hidden = true;
    if (this.hasOpened) this.shell.notify(`The connection was lost, and is back. ${this.describeReset()}`, "news");
    this.hasOpened = true;
  }

  private connect(handlers: Handlers<Incoming>): void {
    this.socket = new WebSocket(`ws://${location.host}/ws/${this.world}`);
    this.socket.onopen = () => {
      this.setPace({});
      this.onOpen();
    };
    this.socket.onclose = ({ code, reason }) => {
      setText(this.shell.offline, code === TRY_AGAIN_LATER ? reason : "The server does not answer. Reconnecting…");
      this.shell.offline.hidden = false;
      for (const request of this.unanswered.keys()) this.answer(request, false);
      this.onClose();
      setTimeout(() => this.connect(handlers), RETRY_MS);
    };
    this.socket.addEventListener("message", () => this.greet(), { once: true });
    this.socket.onmessage = ({ data }) => {
      const message = JSON.parse(data);
      if (message.type === "accepted") this.answer(message.request, true);
      else if (message.type === "notice") this.shell.notify(message.text, "news");
      else if (message.type === "recording") download(message.name, message.html);
      else if (message.type === "error") {
        this.shell.notify(message.text);
        this.answer(message.request, false);
      } else {
        if (message.type === "frame") this.send({ type: "ack" });
        handlers[message.type as Incoming["type"]](message);
      }
    };
  }
}
