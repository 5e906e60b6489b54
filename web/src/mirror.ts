/**
 * The mirror is a hole through which the room is drawn again, reflected. Unlike a picture on the
 * glass, that is as sharp as the room and right for each eye.
 */

import { BoxGeometry, Group, Matrix4, Mesh, MeshBasicMaterial, Plane } from "three";
import { PlaneGeometry, Vector3 } from "three";
import { mergeGeometries } from "three/addons/utils/BufferGeometryUtils.js";
import type { Mirror } from "./messages";
import { solid } from "./room";

const BORDER_M = 0.04;

export class Glass extends Group {
  /** Its normal points out of the glass. */
  readonly plane = new Plane();
  readonly reflection = new Matrix4();
  readonly pane = new Mesh(new PlaneGeometry(), new MeshBasicMaterial({ colorWrite: false }));
  private readonly border = solid("#c9a273", new BoxGeometry());

  constructor() {
    super();
    this.pane.renderOrder = -10; // Its depth keeps what is behind the glass from being drawn.
    this.pane.scale.set(0, 0, 1);
    this.add(this.pane, this.border);
  }

  hang({ position, rotation, width_m, height_m }: Mirror): void {
    this.position.fromArray(position);
    this.quaternion.fromArray(rotation);
    this.updateMatrix();
    this.reflection.copy(this.matrix).scale(new Vector3(1, 1, -1));
    this.reflection.multiply(this.matrix.clone().invert());
    this.plane.set(new Vector3(0, 0, 1), 0).applyMatrix4(this.matrix);
    if (this.pane.scale.x === width_m && this.pane.scale.y === height_m) return;
    this.pane.scale.set(width_m, height_m, 1);
    // It has no back, so that a therapist can watch the patient through it.
    const bars = [-0.5, 0.5].flatMap((side) => [
      new BoxGeometry(BORDER_M, height_m + BORDER_M, BORDER_M).translate(side * width_m, 0, 0),
      new BoxGeometry(width_m, BORDER_M, BORDER_M).translate(0, side * height_m, 0),
    ]);
    this.border.geometry.dispose();
    this.border.geometry = mergeGeometries(bars);
  }

  /** Whether a point is within `reach` of the glass. */
  touches(point: Vector3, reach: number): boolean {
    if (Math.abs(this.plane.distanceToPoint(point)) > reach) return false;
    const { x, y } = point.clone().applyMatrix4(this.matrix.clone().invert());
    return Math.abs(x) < this.pane.scale.x / 2 && Math.abs(y) < this.pane.scale.y / 2;
  }
}
