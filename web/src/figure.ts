/** One of the avatar's files, as two plain meshes and a T-pose. `docs/avatar.md` describes them. */

import { BufferAttribute, BufferGeometry, Mesh, MeshStandardMaterial } from "three";
import { Object3D, SkinnedMesh, Vector3 } from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { mergeGeometries } from "three/addons/utils/BufferGeometryUtils.js";

type Primitive = Mesh<BufferGeometry, MeshStandardMaterial>;

export interface Catalogue {
  default_build: string;
  default_skin_tone: string;
  builds: { name: string; file: string; label: string }[];
  skin_tones: { name: string; srgb: string }[];
}

/** The bones that stretch: the child at the far end of each, and the axis that it lies along. */
const LONG_BONES: [string, string, number][] = [
  ["UpperArm", "LowerArm", 0],
  ["LowerArm", "Hand", 0],
  ["UpperLeg", "LowerLeg", 1],
  ["LowerLeg", "Foot", 1],
  ["Spine", "Chest", 1],
  ["Chest", "UpperChest", 1],
];

const FINGER = /Proximal|Intermediate|Distal/;

export class Figure {
  readonly names: string[];
  readonly parents: number[];
  /** Each bone's offset from its parent, and where it starts in the T-pose, once fitted. */
  readonly offsets: Vector3[];
  readonly starts: Vector3[];
  readonly body: BufferGeometry;
  readonly head: BufferGeometry;
  private readonly fileOffsets: Vector3[];
  private readonly fileStarts: Vector3[];
  private readonly filePoints: ArrayLike<number>[];

  static async load(file: string, shirt?: string): Promise<Figure> {
    const { scene } = await new GLTFLoader().loadAsync(file);
    for (const { material } of scene.getObjectByName("BodyMesh")!.children as Primitive[]) {
      if (shirt && material.name.startsWith("shirt")) material.color.set(shirt);
    }
    return new Figure(scene);
  }

  private constructor(model: Object3D) {
    const { bones } = (model.getObjectByProperty("isSkinnedMesh", true) as SkinnedMesh).skeleton;
    this.names = bones.map((bone) => bone.name);
    this.parents = bones.map((bone) => bones.findIndex((other) => other === bone.parent));
    this.fileOffsets = bones.map((bone) => bone.position);
    this.fileStarts = bones.map((bone) => bone.getWorldPosition(new Vector3()));
    this.offsets = this.fileOffsets.map((offset) => offset.clone());
    this.starts = this.fileStarts.map((start) => start.clone());
    const arms = this.names.map((name) => /Arm|Hand/.test(name) || FINGER.test(name));
    this.body = merged(model.getObjectByName("BodyMesh")!, arms);
    this.head = merged(model.getObjectByName("HeadMesh")!, arms);
    this.filePoints = [this.body, this.head].map((mesh) => mesh.attributes.position.array.slice());
  }

  /** Give the T-pose the patient's bones, and stretch the skin along them. */
  fit(offsets: readonly (readonly number[])[]): void {
    let change = 0;
    const wanted = new Vector3();
    offsets.slice(0, this.names.length).forEach((offset, bone) => {
      // The stream only estimates the fingers, which would pull the hand out of shape.
      if (!bone || FINGER.test(this.names[bone])) return;
      change += wanted.fromArray(offset).distanceTo(this.offsets[bone]);
      this.offsets[bone].copy(wanted);
    });
    if (!change) return;
    const stretches = this.names.map((name, bone) => {
      const parent = this.parents[bone];
      if (parent >= 0) this.starts[bone].addVectors(this.starts[parent], this.offsets[bone]);
      const stretch = [1, 1, 1];
      for (const [part, next, axis] of LONG_BONES) {
        if (name.replace(/^(Left|Right)/, "") !== part) continue;
        const child = this.names.indexOf(name.replace(part, next));
        stretch[axis] = this.offsets[child].length() / this.fileOffsets[child].length();
      }
      return stretch;
    });
    const scales = Float32Array.from(stretches.flat());
    const from = Float32Array.from(this.fileStarts.flatMap((start) => start.toArray()));
    const to = Float32Array.from(this.starts.flatMap((start) => start.toArray()));
    [this.body, this.head].forEach(({ attributes }, part) => {
      const points = attributes.position.array.fill(0);
      const [bones, weights] = [attributes.skinIndex.array, attributes.skinWeight.array];
      const source = this.filePoints[part];
      for (let slot = 0; slot < weights.length; slot++) {
        for (let axis = 0; axis < 3 && weights[slot]; axis++) {
          const at = 3 * (slot >> 2) + axis;
          const bone = 3 * bones[slot] + axis;
          points[at] += weights[slot] * (to[bone] + scales[bone] * (source[at] - from[bone]));
        }
      }
      attributes.position.needsUpdate = true;
    });
  }

  dispose(): void {
    this.body.dispose();
    this.head.dispose();
  }
}

/**
 * Join a node's primitives into one draw. Each vertex takes its material's colour, and a `surface`:
 * whether it is skin, its roughness, and how much of it belongs to an arm.
 */
function merged(node: Object3D, arms: boolean[]): BufferGeometry {
  const parts = (node.children as Primitive[]).map(({ geometry, material }) => {
    const { color, skinIndex, skinWeight } = geometry.attributes;
    const skin = material.name === "skin";
    const tint = skin ? [1, 1, 1] : material.color.toArray();
    const surface = new Float32Array(3 * color.count);
    for (let vertex = 0; vertex < color.count; vertex++) {
      for (let k = 0; k < 3; k++) color.array[3 * vertex + k] *= tint[k];
      surface[3 * vertex] = Number(skin);
      surface[3 * vertex + 1] = material.roughness;
      for (let k = 4 * vertex; k < 4 * vertex + 4; k++) {
        if (arms[skinIndex.array[k]]) surface[3 * vertex + 2] += skinWeight.array[k];
      }
    }
    return geometry.setAttribute("surface", new BufferAttribute(surface, 3));
  });
  return mergeGeometries(parts);
}
