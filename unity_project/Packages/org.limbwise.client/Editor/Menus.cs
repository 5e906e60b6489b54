using System.Linq;
using UnityEditor;
using UnityEditor.Build;
using UnityEditor.Build.Reporting;
using UnityEditor.SceneManagement;
using UnityEngine;
using UnityEngine.SceneManagement;

namespace Limbwise.Editing
{
    public static class Menus
    {
        const string Player = "Builds/Limbwise/Limbwise.exe";

        [MenuItem("Limbwise/New Scene")]
        public static void NewScene()
        {
            if (!EditorSceneManager.SaveCurrentModifiedScenesIfUserWantsTo()) return;
            EditorSceneManager.NewScene(NewSceneSetup.EmptyScene, NewSceneMode.Single);
            AddToScene();
        }

        /// <summary>Adds every part, so that its settings show in the Inspector.</summary>
        [MenuItem("Limbwise/Add to This Scene")]
        public static void AddToScene()
        {
            Bootstrap bootstrap = Object.FindAnyObjectByType<Bootstrap>();
            if (bootstrap == null)
            {
                bootstrap = new GameObject("Limbwise").AddComponent<Bootstrap>();
                Undo.RegisterCreatedObjectUndo(bootstrap.gameObject, "Add Limbwise");
            }
            Bootstrap.Furnish(Selection.activeGameObject = bootstrap.gameObject);
            EditorSceneManager.MarkSceneDirty(bootstrap.gameObject.scene);
        }

        /// <summary>Builds for Windows, starting in the open scene. Also for `-executeMethod`.</summary>
        [MenuItem("Limbwise/Build the Player")]
        public static void BuildPlayer()
        {
            string[] scenes = EditorBuildSettings.scenes.Where(scene => scene.enabled).Select(scene => scene.path).ToArray();
            if (!Application.isBatchMode)
            {
                if (!EditorSceneManager.SaveCurrentModifiedScenesIfUserWantsTo()) return;
                string open = SceneManager.GetActiveScene().path;
                if (string.IsNullOrEmpty(open) || (Object.FindAnyObjectByType<Bootstrap>() == null && Object.FindAnyObjectByType<Connection>() == null))
                    throw new BuildFailedException("Open and save a scene that has Limbwise in it, then build again.");
                scenes = new[] { open }.Union(scenes).ToArray();
            }
            HeadsetSetup.Run();
            BuildReport report = BuildPipeline.BuildPlayer(scenes, Player, BuildTarget.StandaloneWindows64, BuildOptions.None);
            if (report.summary.result != BuildResult.Succeeded) throw new BuildFailedException("The player was not built. See the errors above.");
            if (!Application.isBatchMode) EditorUtility.RevealInFinder(Player);
        }
    }
}
