using System.IO;
using UnityEditor.Build;

namespace Limbwise.Editing
{
    /// <summary>Unity does not import the avatar files, so every build is given them as they are.</summary>
    sealed class AvatarsInPlayer : BuildPlayerProcessor
    {
        public override void PrepareForBuild(BuildPlayerContext context)
        {
            foreach (string file in Directory.GetFiles(BuiltInAvatar.Folder))
                if (Path.GetExtension(file) != ".meta")
                    context.AddAdditionalPathToStreamingAssets(file, $"{BuiltInAvatar.PlayerFolder}/{Path.GetFileName(file)}");
        }
    }
}
