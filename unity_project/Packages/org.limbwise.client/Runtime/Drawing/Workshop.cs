using System;
using System.Collections.Generic;
using UnityEngine;
using Object = UnityEngine.Object;

namespace Limbwise
{
    /// <summary>Makes objects in the room's axes, and destroys them all together.</summary>
    public sealed class Workshop : IDisposable
    {
        public readonly Transform Root;

        readonly List<Object> owned = new List<Object>();

        public Workshop(string name)
        {
            Root = Own(new GameObject(name)).transform;
            Object.DontDestroyOnLoad(Root.gameObject);
        }

        public static Color Colour(string srgb) => ColorUtility.TryParseHtmlString(srgb, out Color colour) ? colour : Color.white;

        public static Transform Child(Transform parent, string name)
        {
            var child = new GameObject(name) { layer = parent.gameObject.layer };
            child.transform.SetParent(parent, false);
            return child.transform;
        }

        /// <summary>A shape with no collider, which fills a box of this size.</summary>
        public static Transform Shape(Transform parent, PrimitiveType type, Material paint, Vector3 centre, Vector3 size)
        {
            GameObject shape = GameObject.CreatePrimitive(type);
            Object.DestroyImmediate(shape.GetComponent<Collider>());
            shape.layer = parent.gameObject.layer;
            shape.GetComponent<Renderer>().sharedMaterial = paint;
            shape.transform.SetParent(parent, false);
            shape.transform.localPosition = centre;
            // Unity's cylinder is two units tall.
            shape.transform.localScale = type == PrimitiveType.Cylinder ? new Vector3(size.x, size.y / 2, size.z) : size;
            return shape.transform;
        }

        public T Own<T>(T made) where T : Object
        {
            owned.Add(made);
            return made;
        }

        public Material Paint(string srgb, bool unlit = false)
        {
            Material paint = Own(new Material(Resources.Load<Shader>("Limbwise/Lit")));
            paint.SetColor("_Color", Colour(srgb));
            paint.SetFloat("_Unlit", unlit ? 1f : 0f);
            return paint;
        }

        public void Show(bool shown) => Root.gameObject.SetActive(shown);

        public void Dispose()
        {
            if (Root != null) Show(false); // Destroy waits for the end of the frame.
            foreach (Object made in owned) Object.Destroy(made);
            owned.Clear();
        }
    }
}
