using Limbwise.Body;
using Limbwise.Session;
using UnityEngine;

namespace Limbwise
{
    /// <summary>The figure that shows the patient a movement.</summary>
    [AddComponentMenu("Limbwise/Coach"), DisallowMultipleComponent]
    public sealed class Coach : Follower
    {
        [Tooltip("Names from Avatars/avatars.json.")]
        public string build = "female_slim", skinTone = "tan";

        BuiltInAvatar avatar;
        System.Numerics.Vector3 skin;
        Figure sized;

        void OnEnable()
        {
            AvatarList list = BuiltInAvatar.List();
            (skin, sized) = (list.Skin(skinTone), null);
            avatar = new BuiltInAvatar("Limbwise coach", list.Load(build), 0);
        }

        void OnDisable() => avatar?.Dispose();

        protected override void Follow(Visit visit)
        {
            if (avatar == null) return;
            bool resized = sized != visit.Client.Coach;
            if (resized) (sized = visit.Client.Coach)?.Resize(avatar.Model.WireOffsets);
            avatar.Follow(resized ? null : visit.Coach, skin);
        }
    }
}
