using System.Numerics;

namespace Limbwise.Body
{
    /// <summary>
    /// The wire is right-handed and its T-pose faces -z. Unity is left-handed and it faces +z.
    /// One flip goes either way. Only the types in Limbwise.Wire hold the wire's axes.
    /// </summary>
    public static class Axes
    {
        public static Vector3 Flip(Vector3 position) => new Vector3(position.X, position.Y, -position.Z);

        public static Quaternion Flip(Quaternion rotation) =>
            new Quaternion(-rotation.X, -rotation.Y, rotation.Z, rotation.W);

        /// <summary>The smallest turn that points `from` along `to`.</summary>
        public static Quaternion Turn(Vector3 from, Vector3 to)
        {
            float lengths = from.Length() * to.Length();
            if (lengths < 1e-8f) return Quaternion.Identity;
            float w = lengths + Vector3.Dot(from, to);
            if (w > 1e-6f * lengths) return Quaternion.Normalize(new Quaternion(Vector3.Cross(from, to), w));
            // Opposed: a half turn, about the vertical where that will do.
            bool upright = from.Y * from.Y > 0.5f * from.LengthSquared();
            Vector3 side = Vector3.Cross(from, upright ? Vector3.UnitZ : Vector3.UnitY);
            return new Quaternion(Vector3.Normalize(Vector3.Cross(side, from)), 0f);
        }
    }
}
