using Limbwise.Session;
using UnityEngine;
using UnityEngine.Events;

namespace Limbwise
{
    /// <summary>
    /// Tells the script when the avatar's hands or feet meet this object's colliders.
    /// A prop gets one by itself. On a part of the scenery, the script knows it by the object's name.
    /// </summary>
    [AddComponentMenu("Limbwise/Touchable"), DisallowMultipleComponent]
    public sealed class Touchable : Follower
    {
        [Tooltip("A grabbable prop is picked up by a touch, for a patient who cannot close a hand.")]
        public bool grabOnTouch;

        [Tooltip("With the Humanoid bone, such as LeftHand.")]
        public UnityEvent<string> onTouched = new(), onLeft = new(), onGrabbed = new();
        public UnityEvent onReleased = new();

        Feeler feeler;
        bool settled;
        Collider[] colliders;

        /// <summary>The script's prop that this object is, or null.</summary>
        public Wire.Prop Prop { get; internal set; }

        /// <summary>Has the hand that is touching a grabbable prop carry it.</summary>
        public void Grab()
        {
            if (feeler?.Hand != null) Carry(feeler.Hand);
        }

        public void Release() => Carry("");

        protected override void Follow(Visit visit)
        {
            if (feeler == null)
            {
                colliders = GetComponentsInChildren<Collider>(true);
                feeler = new Feeler(Prop?.Id ?? 0, name, Distance, Felt);
            }
            // A collider is where its transform was at the last physics step, so wait for one.
            feeler.Update(visit, settled);
            foreach (Wire.IMessage happening in visit.Events)
            {
                if (!(happening is Wire.Grabbed grab) || grab.Prop != Prop?.Id) continue;
                if (grab.Bone == "") onReleased.Invoke();
                else onGrabbed.Invoke(grab.Bone);
            }
        }

        void FixedUpdate() => settled = feeler != null;

        void OnDisable()
        {
            if (Connection.Visit != null) feeler?.Update(Connection.Visit, false);
        }

        void Felt(string bone, bool touching)
        {
            if (touching && grabOnTouch && Prop?.Bone == "") Grab();
            (touching ? onTouched : onLeft).Invoke(bone);
        }

        void Carry(string bone)
        {
            if (Prop != null) Connection.Visit?.Client.Command(new Wire.Grab { Prop = Prop.Id, Bone = bone });
        }

        float Distance(System.Numerics.Vector3 from)
        {
            Vector3 point = from.Unity();
            float nearest = float.PositiveInfinity;
            foreach (Collider shape in colliders)
            {
                if (shape == null || !shape.enabled || !shape.gameObject.activeInHierarchy) continue;
                // ClosestPoint works on convex shapes only.
                bool convex = shape is MeshCollider mesh ? mesh.convex : shape is BoxCollider or SphereCollider or CapsuleCollider;
                nearest = Mathf.Min(nearest, Vector3.Distance(point, convex ? shape.ClosestPoint(point) : shape.ClosestPointOnBounds(point)));
            }
            return nearest;
        }
    }
}
