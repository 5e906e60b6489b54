/** The two newest frames, and the pose between them at the display's time. */

import { Quaternion } from "three";
import type { Frame } from "./messages";

const FRAME_S = 1 / 90;
const CLOCK_DRIFT = 1e-5; // A frame. It lets the lag rise again, should the two clocks part.

/** A root position and then a local rotation for each bone, as the wire's `coach` is laid out. */
export type Pose = Float32Array;

export class Motion {
  frame: Frame | null = null;
  private before: Frame | null = null;
  private lagS = Infinity; // The least that a frame has been late by.
  private readonly avatar = new Blend();
  private readonly coach = new Blend();

  reset(): void {
    this.frame = this.before = null;
    this.lagS = Infinity;
  }

  add(frame: Frame, nowS: number): void {
    [this.before, this.frame] = [this.frame, frame];
    this.lagS = Math.min(this.lagS + CLOCK_DRIFT, nowS - frame.time_s);
    this.avatar.add(frame.root, frame.rotations);
    this.coach.add([], frame.coach);
  }

  /** Return the patient's pose and the coach's, which is empty if there is none. */
  at(nowS: number): [Pose, Pose] {
    const { before, frame } = this;
    let share = 1;
    if (before && frame && frame.time_s > before.time_s) {
      share = (nowS - this.lagS - FRAME_S - before.time_s) / (frame.time_s - before.time_s);
      share = Math.min(Math.max(share, 0), 1);
    }
    return [this.avatar.at(share), this.coach.at(share)];
  }
}

class Blend {
  private from = new Float32Array();
  private to = new Float32Array();
  private mixed = new Float32Array();

  add(start: number[], bytes: Uint8Array): void {
    const length = start.length + (bytes.length >> 2);
    const fresh = length !== this.to.length;
    if (fresh) [this.from, this.to, this.mixed] = [0, 1, 2].map(() => new Float32Array(length));
    [this.from, this.to] = [this.to, this.from];
    this.to.set(start);
    new Uint8Array(this.to.buffer).set(bytes, 4 * start.length); // They need not be aligned.
    if (fresh) this.from.set(this.to);
  }

  at(share: number): Pose {
    const [from, to, mixed] = [this.from, this.to, this.mixed] as unknown as number[][];
    for (let k = 0; k < 3 && mixed.length; k++) mixed[k] = from[k] + share * (to[k] - from[k]);
    for (let k = 3; k < mixed.length; k += 4) Quaternion.slerpFlat(mixed, k, from, k, to, k, share);
    return this.mixed;
  }
}
