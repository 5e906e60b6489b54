using System.Linq;
using Limbwise.Session;
using UnityEngine;
using UnityEngine.Rendering;

namespace Limbwise
{
    /// <summary>Draws the script's text, the rating buttons and the Stop sign in the headset.</summary>
    [AddComponentMenu("Limbwise/Prompts"), DisallowMultipleComponent]
    public sealed class Prompts : Maker
    {
        const float LetterM = 0.06f;
        const int FontPixels = 64;

        readonly Renderer[] buttons = new Renderer[Panel.Buttons];
        Material plain, chosen, stop;
        Transform sign, board, fill, dot;
        TextMesh line;
        string written;

        protected override void Make()
        {
            Shop.Root.gameObject.layer = Layers.Inside;
            (plain, chosen, stop) = (OnTop("#2f3b44", 0), OnTop("#2e7d5b", 0), OnTop("#b3382c", 0));
            for (int button = 0; button < buttons.Length; button++)
            {
                Transform spot = Spot(Panel.Label(button), Panel.Place(button).Unity());
                buttons[button] = Disc(spot, plain, Panel.RadiusM(button)).GetComponent<Renderer>();
                Write(spot).text = Panel.Label(button);
            }
            sign = Spot("Text", Panel.Towards(0f, 13f).Unity());
            board = Workshop.Shape(sign, PrimitiveType.Quad, plain, Vector3.zero, Vector3.one);
            (line, written) = (Write(sign), null);
            (fill, dot) = (Disc(Shop.Root, OnTop("#5c93bd", 1), 1f), Disc(Shop.Root, OnTop("#f2b84b", 2), 0.008f));
            Shop.Show(false);
        }

        protected override void Follow(Visit visit)
        {
            Panel panel = visit.Panel;
            Controls controls = Connection.Controls;
            Shop.Show(controls.Headset);
            Shop.Root.SetPositionAndRotation(panel.Origin.Unity(), panel.Facing.Unity());
            if (written != visit.Text) Say(written = visit.Text);
            for (int button = 0; button < buttons.Length; button++)
            {
                buttons[button].transform.parent.gameObject.SetActive(panel.Shows(button) && !visit.Still);
                buttons[button].sharedMaterial = button == Panel.Stop ? stop : button == panel.Selected ? chosen : plain;
            }
            bool hovering = panel.Hovered != Panel.None && !visit.Still;
            fill.gameObject.SetActive(hovering && panel.Progress > 0f);
            if (hovering)
            {
                Transform disc = buttons[panel.Hovered].transform;
                fill.SetPositionAndRotation(disc.position, disc.rotation);
                fill.localScale = disc.localScale * panel.Progress;
            }
            dot.gameObject.SetActive(controls.Head.Tracked && (hovering || visit.Question != null));
            if (!dot.gameObject.activeSelf) return;
            Quaternion gaze = controls.Head.Rotation.Unity();
            dot.SetPositionAndRotation(controls.Head.Position.Unity() + gaze * new Vector3(0f, 0f, Panel.DistanceM), gaze);
        }

        void Say(string text)
        {
            string[] lines = (line.text = Panel.Wrap(text)).Split('\n');
            sign.gameObject.SetActive(text != "");
            board.localScale = LetterM * new Vector3(0.56f * lines.Max(each => each.Length) + 1.5f, 1.2f * lines.Length + 0.8f, 1f);
        }

        /// <summary>Nothing in the scene can cover it. Unity's text is drawn later still.</summary>
        Material OnTop(string srgb, int order)
        {
            Material paint = Shop.Paint(srgb, true);
            paint.SetFloat("_ZTest", (float)CompareFunction.Always);
            paint.renderQueue = 2990 + order;
            return paint;
        }

        Transform Spot(string name, Vector3 place)
        {
            Transform spot = Workshop.Child(Shop.Root, name);
            (spot.localPosition, spot.localRotation) = (place, Quaternion.LookRotation(place));
            return spot;
        }

        static Transform Disc(Transform parent, Material paint, float radiusM) =>
            Workshop.Shape(parent, PrimitiveType.Sphere, paint, Vector3.zero, new Vector3(2 * radiusM, 2 * radiusM, 0.002f));

        static TextMesh Write(Transform parent)
        {
            TextMesh text = Workshop.Child(parent, "Words").gameObject.AddComponent<TextMesh>();
            text.font = Resources.GetBuiltinResource<Font>("LegacyRuntime.ttf");
            text.GetComponent<MeshRenderer>().sharedMaterial = text.font.material;
            (text.anchor, text.alignment, text.richText) = (TextAnchor.MiddleCenter, TextAlignment.Center, false);
            (text.fontSize, text.characterSize) = (FontPixels, 10f * LetterM / FontPixels);
            return text;
        }
    }
}
