/** Textures painted here, so that the page needs no image files. */

import { CanvasTexture, Mesh, MeshBasicMaterial, PlaneGeometry, SRGBColorSpace } from "three";

export type Pen = CanvasRenderingContext2D;

export function texture(width: number, height: number, draw?: (pen: Pen) => void): CanvasTexture {
  const canvas = Object.assign(document.createElement("canvas"), { width, height });
  draw?.(canvas.getContext("2d")!);
  return Object.assign(new CanvasTexture(canvas), { colorSpace: SRGBColorSpace, anisotropy: 4 });
}

export function gradient(ramp: CanvasGradient, ...stops: [number, string][]): CanvasGradient {
  for (const [at, colour] of stops) ramp.addColorStop(at, colour);
  return ramp;
}

export function fill(pen: Pen, style: string | CanvasGradient, ...box: number[]): void {
  const [x = 0, y = 0, width = pen.canvas.width, height = pen.canvas.height] = box;
  pen.fillStyle = style;
  pen.fillRect(x, y, width, height);
}

let blur: CanvasTexture | undefined;

/** A soft patch of shade, lying flat. */
export function shadow(width: number, depth: number): Mesh<PlaneGeometry, MeshBasicMaterial> {
  blur ??= texture(64, 64, (pen) => {
    const ramp = pen.createRadialGradient(32, 32, 0, 32, 32, 32);
    fill(pen, gradient(ramp, [0, "#2018108c"], [0.45, "#20181050"], [1, "#20181000"]));
  });
  const patch = new Mesh(
    new PlaneGeometry(width, depth).rotateX(-Math.PI / 2).translate(0, 0.012, 0),
    new MeshBasicMaterial({ map: blur, transparent: true, depthWrite: false }),
  );
  patch.renderOrder = -1;
  return patch;
}
