using System.Numerics;

namespace Limbwise.Session
{
    /// <summary>
    /// The camera that sees what one eye sees in a mirror. It stands at the eye's reflection and looks out
    /// through the glass, which is its near plane, so its picture fits the glass once flipped left to right.
    /// </summary>
    public readonly struct Reflection
    {
        public readonly Vector3 Position;
        public readonly Quaternion Rotation;
        public readonly float Left, Right, Bottom, Top, Near;

        /// <summary>In Unity's axes, where unrotated glass faces -z. `Near` is negative for an eye behind it.</summary>
        public Reflection(Vector3 centre, Quaternion rotation, float widthM, float heightM, Vector3 eye)
        {
            Vector3 local = Vector3.Transform(eye - centre, Quaternion.Conjugate(rotation));
            Position = centre + Vector3.Transform(new Vector3(local.X, local.Y, -local.Z), rotation);
            Rotation = rotation * new Quaternion(0f, 1f, 0f, 0f);
            (Left, Right) = (local.X - widthM / 2, local.X + widthM / 2);
            (Bottom, Top) = (-local.Y - heightM / 2, -local.Y + heightM / 2);
            Near = -local.Z;
        }
    }
}
