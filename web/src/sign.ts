/** Words and buttons that stand in the room. Text is painted, so it can only ever be text. */

import { type CanvasTexture, Matrix4, Mesh, MeshBasicMaterial } from "three";
import { PlaneGeometry, Ray, Vector3 } from "three";
import { type Pen, texture } from "./paint";

const PIXELS_A_METRE = 1100;
const SMALLEST_PX = 22;
// Writing that has no spaces is broken every few characters.
const WORD = /\n|[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]\p{P}*|\S{1,24}[^\S\n]*/gu;

const local = new Ray();
const spot = new Vector3();

export class Sign extends Mesh<PlaneGeometry, MeshBasicMaterial> {
  text = "";
  private colours = "";
  private readonly fromRoom = new Matrix4();

  constructor(
    readonly width: number,
    readonly height: number,
    private readonly letters = 0.05,
  ) {
    const map = texture(width * PIXELS_A_METRE, height * PIXELS_A_METRE);
    super(new PlaneGeometry(width, height), overlaid({ map }));
    this.renderOrder = 10;
  }

  write(text: string, paper = "#fffdf8f0", ink = "#27323a"): this {
    if (text === this.text && paper + ink === this.colours) return this;
    [this.text, this.colours] = [text, paper + ink];
    const map = this.material.map as CanvasTexture;
    const { width, height } = map.image;
    const pen = map.image.getContext("2d")!;
    pen.reset();
    let size = this.letters * PIXELS_A_METRE;
    let lines = wrap(pen, text, size, width - size);
    while (1.25 * size * lines.length > height - 10 && size > SMALLEST_PX) {
      lines = wrap(pen, text, (size *= 0.85), width - size);
    }
    // A button fills its shape. A notice is only as large as its words.
    const longest = Math.max(...lines.map((line) => pen.measureText(line).width));
    const across = this instanceof Button ? width : Math.min(longest + 1.6 * size, width);
    const down =
      this instanceof Button ? height : Math.min((1.25 * lines.length + 0.7) * size, height);
    pen.fillStyle = paper;
    pen.roundRect((width - across) / 2, (height - down) / 2, across, down, 22);
    if (text) pen.fill();
    Object.assign(pen, { fillStyle: ink, textAlign: "center", textBaseline: "middle" });
    lines.forEach((line, row) => {
      const y = height / 2 + 1.25 * size * (row - (lines.length - 1) / 2);
      pen.fillText(line, width / 2, y, width - 10);
    });
    map.needsUpdate = true;
    return this;
  }

  /** Call this once it has been moved. */
  settle(): void {
    this.fromRoom.copy(this.matrixWorld).invert();
  }

  /** Return how far along the ray the sign is, or 0 if the ray misses it. */
  meets(ray: Ray): number {
    local.copy(ray).applyMatrix4(this.fromRoom);
    const distance = -local.origin.z / local.direction.z;
    const { x, y } = local.at(distance, spot);
    const inside = Math.abs(x) < this.width / 2 && Math.abs(y) < this.height / 2;
    return inside && distance > 0 ? distance : 0;
  }
}

export class Button extends Sign {
  private readonly bar = new Mesh(new PlaneGeometry(1, 0.014), overlaid({ color: "#1b6fd1" }));

  constructor(
    width: number,
    /** How long a gaze must rest on it. */
    readonly dwellS: number,
    readonly press: () => void,
  ) {
    super(width, 0.13);
    this.bar.renderOrder = 11;
    this.add(this.bar.translateY(-0.078));
    this.progress(0);
  }

  progress(share: number): void {
    this.bar.visible = share > 0;
    this.bar.scale.x = share * this.width;
  }
}

/** Nothing in the room can hide a prompt or the way to stop. */
export function overlaid(look: { map?: CanvasTexture; color?: string }): MeshBasicMaterial {
  return new MeshBasicMaterial({ ...look, transparent: true, depthTest: false });
}

function wrap(pen: Pen, text: string, size: number, width: number): string[] {
  pen.font = `500 ${size}px system-ui, sans-serif`;
  const lines = [""];
  for (const word of text.match(WORD) ?? []) {
    const longer = lines[lines.length - 1] + word;
    if (word === "\n") lines.push("");
    else if (longer !== word && pen.measureText(longer.trim()).width > width) lines.push(word);
    else lines[lines.length - 1] = longer;
  }
  return lines.map((line) => line.trim());
}
