using Limbwise.Session;
using UnityEngine;

namespace Limbwise
{
    /// <summary>Follows a place on the body, on whichever side this patient has it. Put your objects under it.</summary>
    [AddComponentMenu("Limbwise/Body Anchor"), DefaultExecutionOrder(-50)]
    public sealed class BodyAnchor : Follower
    {
        [Tooltip("Such as affected_hand, phantom_foot, sound_hand, left_forearm, head or hips.")]
        public string anchor = "affected_hand";

        [Tooltip("Metres from the bone's start in the T-pose: x outwards on either side, y up, z forwards.")]
        public Vector3 offset;

        bool? present;

        protected override void Follow(Visit visit)
        {
            int bone = visit.Anchor(anchor);
            if (present != bone >= 0)
            {
                present = bone >= 0;
                for (int child = 0; child < transform.childCount; child++) transform.GetChild(child).gameObject.SetActive(bone >= 0);
            }
            if (bone < 0) return;
            float outwards = visit.Figure.Bones[bone].StartsWith("Left", System.StringComparison.Ordinal) ? -offset.x : offset.x;
            Quaternion rotation = visit.Figure.Rotations[bone].Unity();
            transform.SetPositionAndRotation(visit.Figure.Positions[bone].Unity() + rotation * new Vector3(outwards, offset.y, offset.z), rotation);
        }
    }
}
