using Limbwise.Body;
using Limbwise.Session;
using UnityEngine;
using UnityEngine.Rendering;
using UnityEngine.XR;

namespace Limbwise
{
    /// <summary>The script's mirror, drawn once for each eye so that it has true depth.</summary>
    [AddComponentMenu("Limbwise/Virtual Mirror"), DisallowMultipleComponent]
    public sealed class VirtualMirror : Maker
    {
        public int pixels = 1536;

        Transform glass, frame;
        Camera left, right;

        protected override void Make()
        {
            Material paint = Shop.Own(new Material(Resources.Load<Shader>("Limbwise/Glass")));
            Shop.Root.gameObject.layer = Layers.Inside;
            glass = Workshop.Shape(Shop.Root, PrimitiveType.Quad, paint, Vector3.zero, Vector3.one);
            frame = Workshop.Shape(Shop.Root, PrimitiveType.Cube, Shop.Paint("#b99468"), new Vector3(0f, 0f, 0.025f), Vector3.one);
            (left, right) = (Eye(paint, "_LeftEye"), Eye(paint, "_RightEye"));
            Shop.Show(false);
        }

        protected override void Update()
        {
            Shop.Show(Connection.Visit?.Scene.Mirror != null && Viewpoint.Eyes != null);
            base.Update();
        }

        protected override void Follow(Visit visit)
        {
            Wire.Mirror mirror = visit.Scene.Mirror;
            if (mirror == null || Viewpoint.Eyes == null) return;
            Shop.Root.SetPositionAndRotation(Axes.Flip(mirror.Position).Unity(), Axes.Flip(mirror.Rotation).Unity());
            glass.localScale = new Vector3((float)mirror.WidthM, (float)mirror.HeightM, 1f);
            frame.localScale = new Vector3((float)mirror.WidthM + 0.08f, (float)mirror.HeightM + 0.08f, 0.04f);
            Aim(left, CommonUsages.leftEyePosition, true);
            Aim(right, CommonUsages.rightEyePosition, Connection.Controls.Headset);
        }

        Camera Eye(Material paint, string slot)
        {
            Camera eye = Workshop.Child(Shop.Root, slot).gameObject.AddComponent<Camera>();
            eye.targetTexture = Shop.Own(new RenderTexture(pixels, pixels, 24) { antiAliasing = 2 });
            if (GraphicsSettings.currentRenderPipeline == null) eye.stereoTargetEye = StereoTargetEyeMask.None;
            (eye.depth, eye.cullingMask, eye.useOcclusionCulling) = (-10f, ~(1 << Layers.Inside), false);
            paint.SetTexture(slot, eye.targetTexture);
            return eye;
        }

        void Aim(Camera eye, InputFeatureUsage<Vector3> usage, bool needed)
        {
            if (!Hardware.Head.TryGetFeatureValue(usage, out Vector3 from)) from = Viewpoint.Eyes.transform.position;
            var view = new Reflection(Shop.Root.position.Core(), Shop.Root.rotation.Core(), glass.localScale.x, glass.localScale.y, from.Core());
            eye.enabled = needed && view.Near > 0.01f;
            if (!eye.enabled) return;
            eye.transform.SetPositionAndRotation(view.Position.Unity(), view.Rotation.Unity());
            eye.projectionMatrix = Matrix4x4.Frustum(view.Left, view.Right, view.Bottom, view.Top, view.Near, view.Near + 100f);
        }
    }
}
