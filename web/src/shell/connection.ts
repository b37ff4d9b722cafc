import type { Shell } from "./shell";

const RETRY_MS = 700;
const HEARTBEAT_MS = 1500;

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
  onError = () => {};
  private socket?: WebSocket;

  constructor(
    private readonly shell: Shell,
    private readonly world: string,
  ) {}

  start(handlers: Handlers<Incoming>): void {
    this.connect(handlers);
    // A hidden page falls silent, and the server then stops simulating for it.
    setInterval(() => document.hidden || this.setPace({}), HEARTBEAT_MS);
  }

  send(message: Outgoing | { type: "ack" | "step" } | ({ type: "pace" } & Pace)): void {
    if (this.socket?.readyState === WebSocket.OPEN) this.socket.send(JSON.stringify(message));
  }

  setPace(change: Partial<Pace>): void {
    this.send({ type: "pace", ...Object.assign(this.pace, change) });
  }

  private connect(handlers: Handlers<Incoming>): void {
    this.socket = new WebSocket(`ws://${location.host}/ws/${this.world}`);
    this.socket.onopen = () => {
      this.shell.offline.hidden = true;
      this.setPace({});
      this.onOpen();
    };
    this.socket.onclose = () => {
      this.shell.offline.hidden = false;
      setTimeout(() => this.connect(handlers), RETRY_MS);
    };
    this.socket.onmessage = ({ data }) => {
      const message = JSON.parse(data);
      if (message.type === "error" || message.type === "notice") {
        this.shell.notify(message.text);
        if (message.type === "error") this.onError();
        return;
      }
      if (message.type === "frame") this.send({ type: "ack" });
      handlers[message.type as Incoming["type"]](message);
    };
  }
}
