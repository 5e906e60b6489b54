using System.Collections.Generic;
using Limbwise.Body;
using UnityEngine;

namespace Limbwise
{
    /// <summary>A character's bones, moved by a figure. Make it while the character is upright and at rest.</summary>
    public sealed class Rig
    {
        const float Collapsed = 0.001f;

        readonly Dictionary<string, (Transform bone, Vector3 position, Quaternion rotation, Vector3 scale)> rest = new();
        Figure figure;
        bool[] hidden;

        public Rig(GameObject character)
        {
            void Add(string name, Transform bone)
            {
                if (bone != null) rest.TryAdd(name, (bone, bone.position, bone.rotation, bone.localScale));
            }

            Animator animator = character.GetComponentInChildren<Animator>();
            if (animator != null && animator.isHuman)
                for (HumanBodyBones id = 0; id < HumanBodyBones.LastBone; id++) Add(id.ToString(), animator.GetBoneTransform(id));
            else
                foreach (Transform bone in character.GetComponentsInChildren<Transform>()) Add(BoneNames.Humanoid(bone.name), bone);
            if (animator != null) animator.enabled = false;
            foreach (SkinnedMeshRenderer skin in character.GetComponentsInChildren<SkinnedMeshRenderer>())
                skin.updateWhenOffscreen = true;
        }

        public Retargeter Retargeter { get; private set; }

        /// <summary>Returns whether the figure's shape has changed. A hidden part shrinks to a point.</summary>
        public bool Follow(Figure shown, bool hideHead = false, bool hidePhantom = false)
        {
            if (shown != figure) (Retargeter, figure, hidden) = (new Retargeter(shown, Find), shown, new bool[shown.Bones.Length]);
            bool changed = Retargeter.Update();
            for (int index = 0; index < hidden.Length; index++)
            {
                int parent = figure.Parents[index];
                hidden[index] = parent >= 0 && hidden[parent];
                if (hidden[index] || !Retargeter.Has[index]) continue;
                string name = figure.Bones[index];
                (Transform bone, _, _, Vector3 scale) = rest[name];
                hidden[index] = (hideHead && name == "Head") || (hidePhantom && figure.Phantom[index]);
                bone.localScale = hidden[index] ? scale * Collapsed : scale;
                bone.SetPositionAndRotation(Retargeter.Positions[index].Unity(), Retargeter.Rotations[index].Unity());
            }
            return changed;
        }

        bool Find(string name, out System.Numerics.Vector3 position, out System.Numerics.Quaternion rotation)
        {
            bool found = rest.TryGetValue(name, out var bone);
            (position, rotation) = (bone.position.Core(), bone.rotation.Core());
            return found;
        }
    }
}
