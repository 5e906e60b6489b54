using Limbwise.Editing;
using UnityEditor;
using UnityEditor.SceneManagement;
using UnityEngine.SceneManagement;

/// <summary>Leaves a fresh copy of this project ready for Play: OpenXR set up, and the scene open.</summary>
static class FirstOpening
{
    const string Marker = "Limbwise.Opened";

    [InitializeOnLoadMethod]
    static void Wait()
    {
        if (!AssetDatabase.IsAssetImportWorkerProcess() && EditorUserSettings.GetConfigValue(Marker) != "yes")
            EditorApplication.update += Prepare;
    }

    static void Prepare()
    {
        if (EditorApplication.isCompiling || EditorApplication.isUpdating || EditorApplication.isPlayingOrWillChangePlaymode) return;
        EditorApplication.update -= Prepare;
        Scene open = SceneManager.GetActiveScene();
        if (string.IsNullOrEmpty(open.path) && !open.isDirty) EditorSceneManager.OpenScene("Assets/Scenes/Limbwise.unity");
        if (!HeadsetSetup.Done) HeadsetSetup.Run();
        if (HeadsetSetup.Done) EditorUserSettings.SetConfigValue(Marker, "yes");
    }
}
