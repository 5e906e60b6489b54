/** Decides when the page shows only the still room, and tells the backend why. */

import { type Link, now } from "./link";
import { PATIENT_SILENCE_S, type Scene } from "./messages";

const NO_BACKEND = "Waiting for Limbwise.";
const REST = "Rest. Your therapist will carry on when you are ready.";

export class Safety {
  /** Why the room is still, in words for the patient. Empty while the exercise is shown. */
  still = NO_BACKEND;
  private frameS = -Infinity;
  private headS = Infinity; // There is no head to lose on a flat screen.
  private attending = true;
  private pause = 0;
  private heldS = -Infinity;

  constructor(private readonly link: Link) {}

  /** A new visit gets as long for its first frame as for any other. */
  begin(): void {
    this.heldS = -Infinity;
    this.sawFrame();
  }

  sawFrame(): void {
    this.frameS = now();
  }

  sawHead(): void {
    this.headS = now();
  }

  /** Say whether the headset is on, or on a flat screen whether the page can be seen. */
  attend(attending: boolean, headset: boolean): void {
    this.attending = attending;
    this.headS = headset ? Math.min(this.headS, now()) : Infinity;
  }

  stop(reason: string): void {
    if (!this.link.pending(this.pause)) this.pause = this.link.command({ type: "pause", reason });
    this.heldS = now();
  }

  judge(scene: Scene | null): void {
    const status = scene?.status;
    const silent = !this.link.granted || now() - this.frameS > PATIENT_SILENCE_S;
    const patient = this.link.role === "patient";
    const danger = patient ? this.danger(silent) : "";
    // The scene that says "paused" comes a little after the acknowledgement.
    if (this.link.pending(this.pause)) this.heldS = now();
    let held = now() - this.heldS < PATIENT_SILENCE_S;
    if (danger && status === "running" && !held && this.link.wasPatient) {
      this.stop(danger);
      held = true;
    }
    if (status === "finished") this.still = "The exercise is over. Thank you.";
    else if (status === "stopped" || status === "failed") this.still = "The visit has ended.";
    else if (this.link.refusal) this.still = this.link.refusal;
    else if (silent || this.link.granted !== this.link.role) this.still = NO_BACKEND;
    else this.still = patient && (danger || held || status === "paused") ? REST : "";
  }

  private danger(silent: boolean): string {
    if (silent) return "The patient's page stopped getting frames.";
    if (now() - this.headS > PATIENT_SILENCE_S && this.attending) return "Head tracking was lost.";
    if (this.attending) return "";
    return this.headS < Infinity ? "The headset was taken off." : "The patient's page was hidden.";
  }
}
