using System.Collections.Generic;
using UnityEngine;

namespace Limbwise
{
    /// <summary>Your objects, which scripts choose by name. Use prefabs, or objects in the scene.</summary>
    [AddComponentMenu("Limbwise/Catalogue")]
    public sealed class Catalogue : MonoBehaviour
    {
        public List<GameObject> prefabs = new List<GameObject>();

        [Tooltip("The other scenes in the build's scene list are sceneries too.")]
        public List<GameObject> sceneries = new List<GameObject>();

        /// <summary>What every catalogue lists. An original that is in the scene is hidden.</summary>
        internal static Dictionary<string, GameObject> Gather(bool sceneries)
        {
            var all = new Dictionary<string, GameObject>();
            foreach (Catalogue catalogue in FindObjectsByType<Catalogue>(FindObjectsSortMode.None))
                foreach (GameObject original in sceneries ? catalogue.sceneries : catalogue.prefabs)
                {
                    if (original == null) continue;
                    if (original.scene.IsValid()) original.SetActive(false);
                    if (original.name.Length > 64) Debug.LogError("Scripts cannot choose a name of over 64 letters. Shorten it.", original);
                    else if (!all.TryAdd(original.name, original) && all[original.name] != original)
                        Debug.LogError($"Two objects in the catalogue are called \"{original.name}\". Rename one.", original);
                }
            return all;
        }
    }
}
