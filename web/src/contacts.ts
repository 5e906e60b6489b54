/** The hands' contacts with the room. The backend finds those with targets and props itself. */

import type { Vector3 } from "three";
import type { Avatar } from "./avatar";
import type { Contact } from "./messages";
import type { Glass } from "./mirror";
import { HALF_WIDTH_M } from "./room";

// A contact ends farther out than it begins, so that a tracker's tremor does not repeat it.
const MEET_M = 0.06;
const LEAVE_M = 0.09;
const HANDS = ["Left", "Right"].map((side) => [`${side}Hand`, `${side}MiddleProximal`]);

export class Contacts {
  private readonly parts: [string, (point: Vector3, reach: number) => boolean, Set<string>][];

  constructor(
    glass: Glass,
    private readonly report: (contact: Contact) => void,
  ) {
    this.parts = [
      ["mirror", (point, reach) => glass.visible && glass.touches(point, reach), new Set()],
      ["floor", ({ y }, reach) => y < reach, new Set()],
      ["wall", ({ x, z }, reach) => Math.max(x, -x, z, -z) > HALF_WIDTH_M - reach, new Set()],
    ];
  }

  /** With no avatar, every contact ends. */
  feel(avatar: Avatar | null): void {
    for (const [bone, knuckle] of HANDS) {
      const point = avatar?.starts[avatar.bone(knuckle)];
      for (const [name, touches, hands] of this.parts) {
        const before = hands.has(bone);
        const touching = Boolean(point && touches(point, before ? LEAVE_M : MEET_M));
        if (touching === before) continue;
        if (touching) hands.add(bone);
        else hands.delete(bone);
        this.report({ type: "contact", bone, name, touching });
      }
    }
  }
}
