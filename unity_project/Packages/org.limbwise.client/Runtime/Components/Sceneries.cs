using System.Collections.Generic;
using System.IO;
using System.Linq;
using Limbwise.Session;
using UnityEngine;
using UnityEngine.SceneManagement;

namespace Limbwise
{
    /// <summary>Shows the surroundings that the script names, and the calm room whenever all is still.</summary>
    [AddComponentMenu("Limbwise/Sceneries"), DefaultExecutionOrder(-100), DisallowMultipleComponent]
    public sealed class Sceneries : Maker
    {
        GameObject room, copy;
        AsyncOperation loading;
        string shown = "", loaded = ""; // `loaded` is kept through a recompile, as its scene is.

        internal static string[] Names() => Catalogue.Gather(true).Keys.Union(BuiltScenes()).ToArray();

        protected override void Make() => (room, copy, shown) = (Furniture.CalmRoom(Shop), null, "");

        protected override void Update()
        {
            base.Update();
            bool still = Connection.Visit?.Still ?? true;
            room.SetActive(still || loading != null || (copy == null && loaded == ""));
            if (copy != null) copy.SetActive(!still);
        }

        protected override void Follow(Visit visit)
        {
            if (loading != null && loading.isDone) Adopt();
            string wanted = visit.Client.Scene.Scenery;
            if (loading != null || wanted == shown) return;
            shown = wanted;
            if (wanted == loaded) return;
            if (loaded != "") SceneManager.UnloadSceneAsync(loaded);
            Destroy(copy);
            (copy, loaded) = (null, "");
            if (Catalogue.Gather(true).TryGetValue(wanted, out GameObject original))
                (copy = Instantiate(original, Shop.Root)).name = wanted;
            else if (BuiltScenes().Contains(wanted))
                loading = SceneManager.LoadSceneAsync(loaded = wanted, LoadSceneMode.Additive);
        }

        void Adopt()
        {
            loading = null;
            Scene scene = SceneManager.GetSceneByName(loaded);
            SceneManager.SetActiveScene(scene); // For its sky and lighting.
            foreach (GameObject root in scene.GetRootGameObjects())
                foreach (AudioListener listener in root.GetComponentsInChildren<AudioListener>()) listener.enabled = false;
        }

        static IEnumerable<string> BuiltScenes()
        {
            string own = FindAnyObjectByType<Connection>().gameObject.scene.name;
            return Enumerable.Range(0, SceneManager.sceneCountInBuildSettings)
                .Select(index => Path.GetFileNameWithoutExtension(SceneUtility.GetScenePathByBuildIndex(index)))
                .Where(name => name != own && name.Length <= 64);
        }
    }
}
