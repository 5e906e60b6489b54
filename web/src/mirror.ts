/**
 * The mirror is a hole through which the room is drawn again, reflected. Unlike a picture on the
 * glass, that is as sharp as the room and right for each eye.
 */

import { BoxGeometry, Group, Matrix4, Mesh, MeshBasicMaterial, Plane } from "three";
import { PlaneGeometry, Vector3 } from "three";
import type { Mirror } from "./messages";
import { solid } from "./room";

const BORDER_M = 0.04;

export class Glass extends Group {
  /** Its normal points out of the glass. */
  readonly plane = new Plane();
  readonly reflection = new Matrix4();
  readonly pane = new Mesh(new PlaneGeometry(), new MeshBasicMaterial({ colorWrite: false }));
  private readonly border = solid("#a8825a", new BoxGeometry().translate(0, 0, -0.51));

  constructor() {
    super();
    this.pane.renderOrder = -10; // Its depth keeps what is behind the glass from being drawn.
    this.add(this.pane, this.border);
  }

  hang({ position, rotation, width_m, height_m }: Mirror): void {
    this.position.fromArray(position);
    this.quaternion.fromArray(rotation);
    this.pane.scale.set(width_m, height_m, 1);
    this.border.scale.set(width_m + 2 * BORDER_M, height_m + 2 * BORDER_M, BORDER_M);
    this.updateMatrix();
    this.reflection.copy(this.matrix).scale(new Vector3(1, 1, -1));
    this.reflection.multiply(this.matrix.clone().invert());
    this.plane.set(new Vector3(0, 0, 1), 0).applyMatrix4(this.matrix);
  }

  /** Whether a point is within `reach` of the glass. */
  touches(point: Vector3, reach: number): boolean {
    if (Math.abs(this.plane.distanceToPoint(point)) > reach) return false;
    const { x, y } = point.clone().applyMatrix4(this.matrix.clone().invert());
    return Math.abs(x) < this.pane.scale.x / 2 && Math.abs(y) < this.pane.scale.y / 2;
  }
}
