using System;
using System.Linq;
using System.Numerics;
using System.Runtime.InteropServices;
using Limbwise.Wire;

namespace Limbwise.Body
{
    /// <summary>The streamed skeleton at one instant, in the room, in Unity's axes.</summary>
    public sealed class Figure
    {
        const byte Generated = 3;

        public readonly string[] Bones, Joints;
        public readonly int[] Parents;

        /// <summary>Each bone's T-pose offset from its parent.</summary>
        public readonly Vector3[] Offsets;
        public readonly Vector3[] Positions, JointPositions;
        public readonly Quaternion[] Rotations;

        /// <summary>Which bones are the phantom's.</summary>
        public readonly bool[] Phantom;

        readonly bool[] replaced;

        public Figure(Welcome welcome)
        {
            (Bones, Parents, Joints) = (welcome.Bones, welcome.Parents, welcome.Joints);
            if (Parents.Length != Bones.Length) throw new FormatException("Each bone needs a parent.");
            for (int bone = 0; bone < Parents.Length; bone++)
                if (Parents[bone] >= bone) throw new FormatException("Each bone must follow its parent.");
            Offsets = new Vector3[Bones.Length];
            Positions = new Vector3[Bones.Length];
            Rotations = new Quaternion[Bones.Length];
            (Phantom, replaced) = (new bool[Bones.Length], new bool[Bones.Length]);
            JointPositions = new Vector3[Joints.Length];
        }

        /// <summary>The whole body's opacity: 0 before the first pose, and once the patient is lost.</summary>
        public float Presence { get; private set; }

        /// <summary>Rises when `Offsets` or `Phantom` change.</summary>
        public int Revision { get; private set; }

        /// <summary>Takes the patient's size and losses. Another limb may be generated too, and is no phantom.</summary>
        public void Describe(Scene scene)
        {
            Resize(scene.Offsets);
            Array.Clear(replaced, 0, replaced.Length);
            foreach (string loss in scene.Missing.Concat(scene.Affected))
                if (Protocol.Losses.TryGetValue(loss, out string[] firstBones))
                    for (int bone = 1; bone < Bones.Length; bone++)
                        replaced[bone] |= firstBones.Contains(Bones[bone]) || replaced[Math.Max(Parents[bone], 0)];
        }

        public void Resize(Vector3[] wireOffsets)
        {
            if (wireOffsets.Length != Offsets.Length) return;
            for (int bone = 0; bone < Offsets.Length; bone++)
            {
                Vector3 offset = Axes.Flip(wireOffsets[bone]);
                if (offset != Offsets[bone]) Revision++;
                Offsets[bone] = offset;
            }
        }

        public bool Fits(Frame frame) =>
            frame.Rotations.Count == 16 * Bones.Length
            && frame.Provenance.Count == Bones.Length
            && frame.Positions.Count == 12 * Joints.Length
            && (frame.Coach.Count == 0 || frame.Coach.Count == 12 + 16 * Bones.Length);

        /// <summary>The index of a Humanoid bone such as "LeftHand", or -1.</summary>
        public int Bone(string name) => Array.IndexOf(Bones, name);

        /// <summary>Takes the pose that is `share` of the way from one frame to another.</summary>
        public void Blend(Frame from, Frame to, float share)
        {
            Presence = (float)(from.Presence + (to.Presence - from.Presence) * share);
            Pose(Vector3.Lerp(from.Root, to.Root, share), from.Rotations, to.Rotations, share);
            for (int bone = 0; bone < Phantom.Length; bone++)
            {
                bool generated = replaced[bone] && to.Provenance[bone] == Generated;
                if (generated != Phantom[bone]) Revision++;
                Phantom[bone] = generated;
            }
            ReadOnlySpan<Vector3> before = MemoryMarshal.Cast<byte, Vector3>(from.Positions.AsSpan());
            ReadOnlySpan<Vector3> after = MemoryMarshal.Cast<byte, Vector3>(to.Positions.AsSpan());
            for (int joint = 0; joint < JointPositions.Length; joint++)
                JointPositions[joint] = Axes.Flip(Vector3.Lerp(before[joint], after[joint], share));
        }

        /// <summary>As `Blend`, for the second figure that frames may carry.</summary>
        public void BlendCoach(Frame from, Frame to, float share)
        {
            Presence = to.Coach.Count == 0 ? 0f : 1f;
            if (to.Coach.Count == 0) return;
            ReadOnlySpan<byte> before = from.Coach.Count == 0 ? to.Coach : from.Coach, after = to.Coach;
            Vector3 root = Vector3.Lerp(MemoryMarshal.Read<Vector3>(before), MemoryMarshal.Read<Vector3>(after), share);
            Pose(root, before.Slice(12), after.Slice(12), share);
        }

        void Pose(Vector3 wireRoot, ReadOnlySpan<byte> from, ReadOnlySpan<byte> to, float share)
        {
            ReadOnlySpan<Quaternion> before = MemoryMarshal.Cast<byte, Quaternion>(from);
            ReadOnlySpan<Quaternion> after = MemoryMarshal.Cast<byte, Quaternion>(to);
            for (int bone = 0; bone < Rotations.Length; bone++)
            {
                Quaternion local = Axes.Flip(Quaternion.Lerp(before[bone], after[bone], share));
                int parent = Parents[bone];
                if (parent < 0)
                {
                    (Positions[bone], Rotations[bone]) = (Axes.Flip(wireRoot), local);
                    continue;
                }
                Positions[bone] = Positions[parent] + Vector3.Transform(Offsets[bone], Rotations[parent]);
                Rotations[bone] = Rotations[parent] * local;
            }
        }
    }
}
