import type { Voice } from "./protocol";

const SNARES = [37, 38, 39, 40];
const HATS = [42, 44, 46];

/** A small synthesizer for the karts' notes. Browsers allow sound only after a first click or key. */
export class Sound {
  muted = false;
  private output?: { audio: AudioContext; noise: AudioBuffer };

  constructor() {
    for (const gesture of ["pointerdown", "keydown"]) addEventListener(gesture, () => this.wake());
  }

  play(voice: Voice, pitch: number, delay: number): void {
    if (!this.output || this.muted) return;
    const { audio, noise } = this.output;
    const [midi, at] = [voice.root + pitch, audio.currentTime + Math.max(delay, 0)];
    const sound = (source: AudioScheduledSourceNode, level: number, seconds: number, filter: BiquadFilterOptions) => {
      const volume = new GainNode(audio, { gain: 0 });
      volume.gain.setValueAtTime(0, at).linearRampToValueAtTime(level, at + 0.004);
      volume.gain.exponentialRampToValueAtTime(0.001, at + seconds);
      source.connect(new BiquadFilterNode(audio, filter)).connect(volume).connect(audio.destination);
      source.start(at);
      source.stop(at + seconds);
    };
    const frequency = 440 * 2 ** ((midi - 69) / 12);
    if (voice.name === "lead") {
      sound(new OscillatorNode(audio, { type: "square", frequency }), 0.05, 0.35, { frequency: 2400 });
    } else if (voice.name === "bass") {
      sound(new OscillatorNode(audio, { type: "sawtooth", frequency }), 0.16, 0.45, { frequency: 500 });
    } else if (HATS.includes(midi) || SNARES.includes(midi)) {
      const filter = { type: "highpass", frequency: HATS.includes(midi) ? 7000 : 1200 } as const;
      sound(new AudioBufferSourceNode(audio, { buffer: noise }), 0.12, midi === 42 ? 0.06 : 0.2, filter);
    } else {
      const [drum, tone] = [new OscillatorNode(audio), 50 + 10 * pitch];
      drum.frequency.setValueAtTime(2.6 * tone, at).exponentialRampToValueAtTime(tone, at + 0.07);
      sound(drum, 0.3, 0.3, { frequency: 900 });
    }
  }

  private wake(): void {
    if (!this.output) {
      const audio = new AudioContext();
      const noise = audio.createBuffer(1, audio.sampleRate / 2, audio.sampleRate);
      noise.copyToChannel(
        Float32Array.from({ length: noise.length }, () => 2 * Math.random() - 1),
        0,
      );
      this.output = { audio, noise };
    }
    this.output.audio.resume();
  }
}
