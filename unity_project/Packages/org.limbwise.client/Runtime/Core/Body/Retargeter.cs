using System;
using System.Numerics;

namespace Limbwise.Body
{
    /// <summary>A rig's bone as it stands at rest, in the room's axes.</summary>
    public delegate bool FindBone(string name, out Vector3 position, out Quaternion rotation);

    /// <summary>
    /// Puts a figure's pose on any upright Humanoid rig, whatever its size, facing, bone axes and rest pose.
    /// The limbs' joints land on the figure's. The trunk, head, fingers and toes keep the rig's own shape.
    /// </summary>
    public sealed class Retargeter
    {
        static readonly string[] Limbs =
        {
            "LeftUpperArm", "LeftLowerArm", "LeftHand", "RightUpperArm", "RightLowerArm", "RightHand",
            "LeftUpperLeg", "LeftLowerLeg", "LeftFoot", "RightUpperLeg", "RightLowerLeg", "RightFoot",
        };
        const int LeftShoulder = 0, RightShoulder = 3, LeftHip = 6, RightHip = 9;

        /// <summary>Which of the figure's bones the rig has.</summary>
        public readonly bool[] Has;

        /// <summary>Where to put each of the rig's bones, in the room.</summary>
        public readonly Vector3[] Positions;
        public readonly Quaternion[] Rotations;

        /// <summary>How much longer each bone has become.</summary>
        public readonly float[] Stretch;

        readonly Figure figure;
        readonly int[] limbs, parents, limbIndex;
        readonly Vector3[] restPositions, offsets, tPose;
        readonly Quaternion[] restRotations, straighten, bind;
        readonly Quaternion facing;
        int revision = -1;

        public Retargeter(Figure figure, FindBone find)
        {
            this.figure = figure;
            int count = figure.Bones.Length;
            (Has, Stretch, parents, limbIndex) = (new bool[count], new float[count], new int[count], new int[count]);
            (Positions, restPositions) = (new Vector3[count], new Vector3[count]);
            (offsets, tPose) = (new Vector3[count], new Vector3[count]);
            (Rotations, restRotations) = (new Quaternion[count], new Quaternion[count]);
            (straighten, bind) = (new Quaternion[count], new Quaternion[count]);
            for (int bone = 0; bone < count; bone++)
            {
                string name = figure.Bones[bone];
                Has[bone] = find(name, out restPositions[bone], out restRotations[bone]);
                limbIndex[bone] = Array.IndexOf(Limbs, name);
                int parent = figure.Parents[bone];
                if (!Has[bone] && (parent < 0 || limbIndex[bone] >= 0))
                    throw new ArgumentException(
                        $"The rig has no {name} bone. Import it as a Humanoid, or name its bones as Unity or Mixamo do.");
                parents[bone] = parent < 0 || Has[parent] ? parent : parents[parent];
            }
            limbs = Array.ConvertAll(Limbs, figure.Bone);
            Vector3 across = restPositions[limbs[RightHip]] - restPositions[limbs[LeftHip]];
            facing = Axes.Turn(new Vector3(across.X, 0f, across.Z), Vector3.UnitX);
        }

        /// <summary>Follows the figure. Returns whether its shape has changed since the last call.</summary>
        public bool Update()
        {
            bool changed = revision != figure.Revision;
            if (changed) Fit();
            Quaternion[] turns = figure.Rotations;
            for (int bone = 0; bone < Has.Length; bone++)
            {
                if (!Has[bone]) continue;
                int parent = parents[bone];
                Rotations[bone] = turns[bone] * bind[bone];
                if (limbIndex[bone] >= 0) Positions[bone] = figure.Positions[bone];
                else if (parent < 0) Positions[bone] = figure.Positions[bone] + Vector3.Transform(offsets[bone], turns[bone]);
                else Positions[bone] = Positions[parent] + Vector3.Transform(offsets[bone], turns[parent]);
            }
            return changed;
        }

        void Fit()
        {
            revision = figure.Revision;
            for (int bone = 0; bone < Has.Length; bone++)
                tPose[bone] = figure.Parents[bone] < 0 ? default : tPose[figure.Parents[bone]] + figure.Offsets[bone];
            float trunkScale = Trunk(tPose) / Trunk(restPositions);
            for (int bone = 0; bone < Has.Length; bone++)
            {
                if (!Has[bone]) continue;
                int parent = parents[bone], limb = limbIndex[bone];
                Quaternion turn = parent < 0 ? facing : straighten[parent];
                bool inTrunk = limb < 0 && !OnLimb(parent);
                Stretch[bone] = inTrunk ? trunkScale : 1f;
                Vector3 from = parent < 0 ? Between(restPositions, LeftHip, RightHip) : restPositions[parent];
                offsets[bone] = Vector3.Transform(restPositions[bone] - from, turn) * Stretch[bone];
                if (parent < 0) offsets[bone] += Between(tPose, LeftHip, RightHip);
                if (limb >= 0 && limb % 3 < 2)
                {
                    int child = limbs[limb + 1];
                    Vector3 own = Vector3.Transform(restPositions[child] - restPositions[bone], turn);
                    turn = Axes.Turn(own, figure.Offsets[child]) * turn;
                    Stretch[bone] = figure.Offsets[child].Length() / own.Length();
                }
                else if (limb >= LeftHip) turn = facing; // A foot at rest is flat already.
                straighten[bone] = turn;
                bind[bone] = turn * restRotations[bone];
            }
        }

        bool OnLimb(int bone) => bone >= 0 && (limbIndex[bone] >= 0 || OnLimb(parents[bone]));

        float Trunk(Vector3[] positions) =>
            Vector3.Distance(Between(positions, LeftShoulder, RightShoulder), Between(positions, LeftHip, RightHip));

        Vector3 Between(Vector3[] positions, int left, int right) => (positions[limbs[left]] + positions[limbs[right]]) / 2;
    }
}
