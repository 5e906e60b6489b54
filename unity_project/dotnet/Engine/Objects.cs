using System;
using System.Collections.Generic;
using System.Linq;
using StandIn;
using N = System.Numerics;

namespace UnityEngine
{
    public enum FindObjectsSortMode { None }
    public enum PrimitiveType { Sphere, Cylinder, Cube, Quad }

    public class Object
    {
        internal bool destroyed;
        public virtual string name { get; set; } = "";
        public static bool operator ==(Object a, Object b) => ReferenceEquals(a?.destroyed == false ? a : null, b?.destroyed == false ? b : null);
        public static bool operator !=(Object a, Object b) => !(a == b);
        public static void DontDestroyOnLoad(Object target) { }
        public static void Destroy(Object target) => Player.Doomed.Enqueue(target);
        public static void DestroyImmediate(Object target) => target?.End();
        public static T FindAnyObjectByType<T>() where T : Object => FindObjectsByType<T>(default).FirstOrDefault();

        public static T[] FindObjectsByType<T>(FindObjectsSortMode order) where T : Object =>
            Player.Components.Where(each => each.gameObject.activeInHierarchy).OfType<T>().ToArray();

        public static GameObject Instantiate(GameObject original, Transform parent)
        {
            var copy = new GameObject(original.name) { layer = original.layer };
            copy.SetActive(false);
            Transform from = original.transform, to = copy.transform;
            to.SetParent(parent, false);
            (to.localPosition, to.localRotation, to.localScale) = (from.localPosition, from.localRotation, from.localScale);
            foreach (Component part in original.parts.Skip(1)) copy.Attach(part.Serialised());
            foreach (Transform child in from.children) Instantiate(child.gameObject, to);
            copy.SetActive(original.activeSelf);
            return copy;
        }

        internal virtual void End() => destroyed = true;
    }

    public class ScriptableObject : Object
    {
        public static T CreateInstance<T>() where T : ScriptableObject => Activator.CreateInstance<T>();
    }

    public sealed class GameObject : Object
    {
        internal readonly List<Component> parts = new List<Component>();
        readonly Transform place;
        public int layer { get; set; }
        public string tag { get; set; }
        public Transform transform => destroyed ? throw new InvalidOperationException($"{name} has been destroyed.") : place;
        public SceneManagement.Scene scene => default;
        public bool activeSelf { get; private set; } = true;
        public bool activeInHierarchy => !destroyed && activeSelf && (place.parent == null || place.parent.gameObject.activeInHierarchy);

        public GameObject(string name) => (this.name, place) = (name, Attach(new Transform()));

        public static GameObject CreatePrimitive(PrimitiveType type)
        {
            var made = new GameObject(type.ToString());
            made.AddComponent<MeshRenderer>().Shape = type;
            made.Attach(type == PrimitiveType.Sphere ? new SphereCollider() : (Collider)new BoxCollider());
            return made;
        }

        public T AddComponent<T>() where T : Component
        {
            if (typeof(T) == typeof(TextMesh)) AddComponent<MeshRenderer>();
            return Attach(Activator.CreateInstance<T>());
        }

        public T GetComponent<T>() => parts.OfType<T>().FirstOrDefault();
        public bool TryGetComponent<T>(out T found) => (found = GetComponent<T>()) != null;
        public T GetComponentInChildren<T>() => GetComponentsInChildren<T>().FirstOrDefault();

        public T[] GetComponentsInChildren<T>(bool includeInactive = false) => parts.OfType<T>().Concat(
            transform.children.Where(child => includeInactive || child.gameObject.activeInHierarchy)
                .SelectMany(child => child.GetComponentsInChildren<T>(includeInactive))).ToArray();

        public void SetActive(bool active)
        {
            if (transform.gameObject.activeSelf == active) return;
            activeSelf = active;
            foreach (MonoBehaviour script in GetComponentsInChildren<MonoBehaviour>(true)) script.Settle();
        }

        internal T Attach<T>(T part) where T : Component
        {
            part.gameObject = this;
            parts.Add(part);
            Player.Components.Add(part);
            (part as MonoBehaviour)?.Settle();
            return part;
        }

        internal override void End()
        {
            if (destroyed) return;
            SetActive(false);
            foreach (Transform child in place.children.ToArray()) child.gameObject.End();
            place.parent?.children.Remove(place);
            foreach (Component part in parts.ToArray()) part.End();
            base.End();
        }
    }

    public class Component : Object
    {
        public GameObject gameObject { get; internal set; }
        public Transform transform => gameObject.transform;
        public override string name { get => gameObject.name; set => gameObject.name = value; }
        public T GetComponent<T>() => gameObject.GetComponent<T>();
        public T[] GetComponentsInChildren<T>(bool includeInactive = false) => gameObject.GetComponentsInChildren<T>(includeInactive);

        /// <summary>A copy with the public fields alone, as Unity's serialiser makes.</summary>
        internal Component Serialised()
        {
            var copy = (Component)Activator.CreateInstance(GetType());
            foreach (var field in GetType().GetFields().Where(field => !field.IsStatic)) field.SetValue(copy, field.GetValue(this));
            return copy;
        }

        internal override void End()
        {
            gameObject.parts.Remove(this);
            Player.Components.Remove(this);
            base.End();
        }
    }

    public class Behaviour : Component { public bool enabled { get; set; } = true; }

    public class MonoBehaviour : Behaviour
    {
        internal bool awake, live, started;
        public bool useGUILayout { get; set; }

        internal void Settle()
        {
            if (!awake && (awake = gameObject.activeInHierarchy)) Player.Call(this, "Awake");
            if (live != (enabled && gameObject.activeInHierarchy)) Player.Call(this, (live = !live) ? "OnEnable" : "OnDisable");
        }
    }

    public sealed class Transform : Component
    {
        internal readonly List<Transform> children = new List<Transform>();
        public Transform parent { get; private set; }
        public Vector3 localPosition { get; set; }
        public Quaternion localRotation { get; set; } = Quaternion.identity;
        public Vector3 localScale { get; set; } = Vector3.one;
        public int childCount => children.Count;
        public Transform GetChild(int index) => children[index];
        public void SetPositionAndRotation(Vector3 at, Quaternion turn) => (position, rotation) = (at, turn);

        /// <summary>Not Unity's: from its own axes to the world's, for row vectors.</summary>
        public N.Matrix4x4 Rows => N.Matrix4x4.CreateScale(localScale.N) * N.Matrix4x4.CreateFromQuaternion(localRotation.N)
            * N.Matrix4x4.CreateTranslation(localPosition.N) * (parent?.Rows ?? N.Matrix4x4.Identity);

        public Vector3 position
        {
            get => Vector3.Of(Rows.Translation);
            set => localPosition = parent == null ? value : Vector3.Of(parent.Inside(value));
        }

        public Quaternion rotation
        {
            get => parent == null ? localRotation : parent.rotation * localRotation;
            set => localRotation = parent == null ? value : Quaternion.Inverse(parent.rotation) * value;
        }

        public void SetParent(Transform to, bool worldPositionStays)
        {
            if (worldPositionStays || parent != null) throw new NotSupportedException();
            (parent = to)?.children.Add(this);
        }

        internal N.Vector3 Inside(Vector3 point) =>
            N.Matrix4x4.Invert(Rows, out N.Matrix4x4 back) ? N.Vector3.Transform(point.N, back) : throw new DivideByZeroException(name);
    }

    public class Collider : Component
    {
        public bool enabled { get; set; } = true;
        public Vector3 ClosestPointOnBounds(Vector3 point) => ClosestPoint(point);

        public Vector3 ClosestPoint(Vector3 point)
        {
            N.Vector3 inside = transform.Inside(point), half = new N.Vector3(0.5f);
            inside = this is SphereCollider ball ? inside * Math.Min(1f, ball.radius / inside.Length()) : N.Vector3.Clamp(inside, -half, half);
            return Vector3.Of(N.Vector3.Transform(inside, transform.Rows));
        }
    }

    public class SphereCollider : Collider { public float radius = 0.5f; }
    public class BoxCollider : Collider { }
    public class CapsuleCollider : Collider { }
    public class MeshCollider : Collider { public bool convex; }
}
