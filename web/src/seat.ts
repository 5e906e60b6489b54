/** A stool that finds its way under a figure, and stays put while they shift about on it. */

import { BoxGeometry, CylinderGeometry, Group } from "three";
import type { Avatar } from "./avatar";
import { shadow } from "./paint";
import { solid } from "./room";

const THIGH_M = 0.085; // From the hip joint down to the seat.

export class Seat extends Group {
  /** Its top is at y = 1 until it is scaled. */
  private readonly stool = new Group();

  constructor() {
    super();
    const leg = new CylinderGeometry(0.018, 0.014, 0.9, 12).translate(0.21, 0.45, 0);
    const legs = [1, 3, 5, 7].map((eighth) => leg.clone().rotateY((eighth * Math.PI) / 4));
    const cushion = new BoxGeometry(0.42, 0.11, 0.38).translate(0, 0.945, 0);
    this.stool.add(solid("#b99468", ...legs), solid("#8fa39a", cushion));
    this.add(this.stool, shadow(0.95, 0.95));
  }

  carry({ starts: [hips], heading }: Avatar): void {
    const height = Math.max(hips.y - THIGH_M, 0.01);
    const away = Math.hypot(hips.x - this.position.x, hips.z - this.position.z);
    const turned = Math.cos(heading - this.rotation.y) < 0.85;
    if (away < 0.12 && !turned && Math.abs(height - this.stool.scale.y) < 0.04) return;
    this.position.set(hips.x, 0, hips.z);
    this.rotation.y = heading;
    this.stool.scale.y = height;
  }
}
