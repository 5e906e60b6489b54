using System.Collections.Generic;
using Limbwise.Body;
using Limbwise.Session;
using UnityEngine;

namespace Limbwise
{
    /// <summary>The balls that the script asks the patient to touch.</summary>
    [AddComponentMenu("Limbwise/Targets"), DisallowMultipleComponent]
    public sealed class Targets : Maker
    {
        public Color waiting = new Color(1f, 0.62f, 0.2f), touched = new Color(0.35f, 0.8f, 0.45f);

        readonly List<(Transform ball, Material paint)> balls = new List<(Transform, Material)>();

        protected override void Make() => balls.Clear();

        protected override void Follow(Visit visit)
        {
            Wire.Target[] targets = visit.Scene.Targets;
            while (balls.Count < targets.Length)
            {
                Material paint = Shop.Paint("#ffffff");
                paint.SetFloat("_Unlit", 0.35f);
                balls.Add((Workshop.Shape(Shop.Root, PrimitiveType.Sphere, paint, Vector3.zero, Vector3.one), paint));
            }
            for (int i = 0; i < balls.Count; i++)
            {
                (Transform ball, Material paint) = balls[i];
                ball.gameObject.SetActive(i < targets.Length);
                if (i >= targets.Length) continue;
                ball.position = Axes.Flip(targets[i].Position).Unity();
                ball.localScale = Vector3.one * (float)(2 * targets[i].RadiusM);
                paint.SetColor("_Color", targets[i].Touched ? touched : waiting);
            }
        }
    }
}
