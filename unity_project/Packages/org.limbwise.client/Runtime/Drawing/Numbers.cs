using UnityEngine;

namespace Limbwise
{
    /// <summary>Between the core's number types and Unity's. The axes are the same.</summary>
    public static class Numbers
    {
        public static Vector3 Unity(this System.Numerics.Vector3 v) => new Vector3(v.X, v.Y, v.Z);

        public static Quaternion Unity(this System.Numerics.Quaternion q) => new Quaternion(q.X, q.Y, q.Z, q.W);

        public static System.Numerics.Vector3 Core(this Vector3 v) => new System.Numerics.Vector3(v.x, v.y, v.z);

        public static System.Numerics.Quaternion Core(this Quaternion q) => new System.Numerics.Quaternion(q.x, q.y, q.z, q.w);
    }
}
