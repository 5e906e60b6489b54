using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using UnityEngine;
using Stopwatch = System.Diagnostics.Stopwatch;

namespace StandIn
{
    /// <summary>Calls scripts in Unity's order. It also holds what tests set and read.</summary>
    public static class Player
    {
        public static readonly List<Component> Components = new List<Component>();
        public static readonly List<string> Errors = new List<string>(), Sounds = new List<string>();
        public static string Package;
        public static Func<string, Type, object> ReadJson;

        internal static readonly Queue<UnityEngine.Object> Doomed = new Queue<UnityEngine.Object>();
        internal static readonly Stopwatch Clock = Stopwatch.StartNew();

        const BindingFlags Any = BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic;
        static readonly Dictionary<(Type, string), MethodInfo> methods = new Dictionary<(Type, string), MethodInfo>();
        static readonly Dictionary<Type, int> orders = new Dictionary<Type, int>();

        static MonoBehaviour[] Scripts => Components.OfType<MonoBehaviour>().Where(script => script.live).OrderBy(Order).ToArray();

        public static void Frame()
        {
            MonoBehaviour[] scripts = Scripts;
            foreach (MonoBehaviour script in scripts.Where(script => !script.started && (script.started = true))) Call(script, "Start");
            foreach (string message in new[] { "FixedUpdate", "Update", "OnGUI" })
                foreach (MonoBehaviour script in scripts.Where(script => script.live)) Call(script, message);
            while (Doomed.Count > 0) Doomed.Dequeue()?.End();
            Application.BeforeRender();
        }

        /// <summary>As a recompile in Play mode: private fields that Unity cannot serialise start afresh.</summary>
        public static void Reload()
        {
            MonoBehaviour[] scripts = Scripts;
            foreach (MonoBehaviour script in scripts) Call(script, "OnDisable");
            while (Doomed.Count > 0) Doomed.Dequeue()?.End();
            foreach (MonoBehaviour script in scripts.Where(script => script != null))
            {
                object fresh = Activator.CreateInstance(script.GetType());
                foreach (FieldInfo field in script.GetType().GetFields(Any | BindingFlags.DeclaredOnly))
                {
                    Type type = field.FieldType;
                    bool kept = type.IsPrimitive || type == typeof(string) || typeof(UnityEngine.Object).IsAssignableFrom(type);
                    if (!field.IsPublic && !kept) field.SetValue(script, field.GetValue(fresh));
                }
                Call(script, "OnEnable");
            }
        }

        internal static void Call(MonoBehaviour script, string message)
        {
            if (!methods.TryGetValue((script.GetType(), message), out MethodInfo method))
                method = methods[(script.GetType(), message)] = script.GetType().GetMethod(message, Any);
            try
            {
                method?.Invoke(script, null);
            }
            catch (TargetInvocationException error)
            {
                Debug.LogError(error.InnerException);
            }
        }

        static int Order(MonoBehaviour script) => orders.TryGetValue(script.GetType(), out int order)
            ? order
            : orders[script.GetType()] = script.GetType().GetCustomAttribute<DefaultExecutionOrder>()?.order ?? 0;
    }
}
