/** What the patient reads and answers in the headset, by gaze alone or with either hand. */

import { Group, MathUtils, Mesh, type Ray, SphereGeometry, type Vector3 } from "three";
import type { Question } from "./messages";
import { Button, overlaid, Sign } from "./sign";

const DISTANCE_M = 1.2;
const CHOSEN = "#1d8a6c";

export interface Replies {
  answer(question: number, value: number | null): void;
  stop(): void;
}

export class Prompts extends Group {
  readonly notice = new Sign(1.05, 0.24);
  /** One on each side, since a patient may neglect half of their view after a stroke. */
  readonly stops: Button[];
  /** The ratings 0 to 10, and then "Skip". */
  readonly choices: Button[];
  readonly confirm: Button;
  private readonly buttons: Button[];
  private readonly rating = new Group();
  private readonly spots = [0, 1, 2].map(
    () => new Mesh(new SphereGeometry(0.007, 12, 8), overlaid({ color: "#3d9bff" })),
  );
  private question: Question | null = null;
  private chosen = -1;
  private watched: Button | undefined;
  private watchedS = 0;
  private placed = false;

  constructor(replies: Replies) {
    super();
    this.stops = [-34, 34].map((left) => {
      const stop = new Button(0.2, 1.5, replies.stop).write("Stop", "#b5342c", "#ffffff");
      return stand(stop, left, 21);
    });
    // A gaze has to rest somewhere, so a rating is sent only by a second look, off to one side.
    this.choices = Array.from(
      { length: 12 },
      (_, choice) => new Button(choice > 10 ? 0.18 : 0.105, 0.8, () => this.choose(choice)),
    );
    this.choices.forEach((button, n) =>
      stand(button, n > 10 ? 24 : 27 - 5.4 * n, n > 10 ? -12 : 2),
    );
    this.confirm = new Button(0.42, 1.2, () => {
      replies.answer(this.question!.id, this.chosen > 10 ? null : this.chosen);
      this.rating.visible = false;
    });
    this.rating.add(...this.choices, stand(this.confirm, -20, -12));
    this.buttons = [...this.stops, ...this.choices, this.confirm];
    for (const spot of this.spots) spot.renderOrder = 12;
    this.add(stand(this.notice, 0, 17), ...this.stops, this.rating, ...this.spots);
    this.rating.visible = false;
  }

  show(text: string, question: Question | null, live: boolean): void {
    this.notice.write(question?.text ?? text);
    for (const stop of this.stops) stop.visible = live;
    if (question?.id === this.question?.id) return;
    this.question = question;
    this.rating.visible = Boolean(question);
    this.choose(-1);
  }

  /** Stand before the patient, and stay there unless they have moved or turned well away. */
  place(head: Vector3, heading: number): void {
    const near = head.distanceTo(this.position) < 0.45;
    if (this.placed && near && Math.cos(heading - this.rotation.y) > 0.7) return;
    this.placed = true;
    this.position.copy(head);
    this.rotation.y = heading;
    this.updateMatrixWorld();
    for (const button of this.buttons) button.settle();
  }

  /** Have the next `place` start afresh. */
  recentre(): void {
    this.placed = false;
  }

  /** Time the gaze, and mark where it and each hand point. */
  watch(gaze: Ray, pointers: Ray[], nowS: number): void {
    const watched = this.under(gaze);
    if (watched !== this.watched) {
      this.watched?.progress(0);
      [this.watched, this.watchedS] = [watched, nowS];
    }
    if (watched) {
      const share = (nowS - this.watchedS) / watched.dwellS;
      watched.progress(share < 1 ? Math.max(share, 0) : 0);
      if (share >= 1) {
        this.watchedS = Infinity; // It counts once, until the gaze has left it.
        watched.press();
      }
    }
    this.spots.forEach((spot, index) => {
      const ray = index ? pointers[index - 1] : gaze;
      const distance = ray && this.under(ray)?.meets(ray);
      spot.visible = Boolean(ray && (distance || this.rating.visible));
      if (spot.visible) this.worldToLocal(ray.at(distance || DISTANCE_M, spot.position));
    });
  }

  select(ray: Ray): void {
    this.under(ray)?.press();
  }

  private under(ray: Ray): Button | undefined {
    const buttons = this.rating.visible ? this.buttons : this.stops;
    return buttons.find((button) => button.visible && button.meets(ray));
  }

  private choose(chosen: number): void {
    this.chosen = chosen;
    this.choices.forEach((button, choice) => {
      const label = choice > 10 ? "Skip" : String(choice);
      if (choice === chosen) button.write(label, CHOSEN, "#ffffff");
      else button.write(label, "#3b4852", "#ffffff");
    });
    this.confirm.visible = chosen >= 0;
    if (chosen >= 0) this.confirm.write(`Confirm ${this.choices[chosen].text}`, CHOSEN, "#ffffff");
  }
}

/** Put a sign so many degrees to the left and up, facing the patient. */
function stand<T extends Sign>(sign: T, left: number, up: number): T {
  sign.rotation.set(MathUtils.degToRad(up), MathUtils.degToRad(left), 0, "YXZ");
  return sign.translateZ(-DISTANCE_M);
}
