#pragma warning disable 649 // The JSON reader fills these fields.
using System;
using System.Globalization;
using System.IO;
using System.Numerics;

namespace Limbwise.Body
{
    /// <summary>Fills a class's public fields from JSON, as Unity's JsonUtility.FromJson does.</summary>
    public delegate object ReadJson(string json, Type type);

    /// <summary>The builds and skin tones in the package's Avatars folder.</summary>
    public sealed class AvatarList
    {
        [Serializable] class Build { public string name, file; }
        [Serializable] class Tone { public string name, srgb; }
        [Serializable] class Listing { public int version; public string default_build, default_skin_tone; public Build[] builds; public Tone[] skin_tones; }

        readonly string folder;
        readonly ReadJson json;
        readonly Listing listing;

        public AvatarList(string folder, ReadJson json)
        {
            (this.folder, this.json) = (folder, json);
            listing = (Listing)json(File.ReadAllText(Path.Combine(folder, "avatars.json")), typeof(Listing));
            if (listing.version != 1) throw new FormatException("The avatars are for another version of Limbwise.");
        }

        public string[] Builds => Array.ConvertAll(listing.builds, build => build.name);

        /// <summary>Loads a build, or the default for "".</summary>
        public AvatarModel Load(string build)
        {
            Build found = Find(listing.builds, each => each.name, build == "" ? listing.default_build : build, "build");
            return new AvatarModel(File.ReadAllBytes(Path.Combine(folder, found.file)), json);
        }

        /// <summary>A skin tone's linear colour, or the default's for "".</summary>
        public Vector3 Skin(string tone)
        {
            string srgb = Find(listing.skin_tones, each => each.name, tone == "" ? listing.default_skin_tone : tone, "skin tone").srgb;
            float Linear(int at)
            {
                float value = int.Parse(srgb.Substring(at, 2), NumberStyles.HexNumber) / 255f;
                return value > 0.04045f ? MathF.Pow((value + 0.055f) / 1.055f, 2.4f) : value / 12.92f;
            }
            return new Vector3(Linear(1), Linear(3), Linear(5));
        }

        static T Find<T>(T[] choices, Converter<T, string> nameOf, string name, string kind) where T : class =>
            Array.Find(choices, choice => nameOf(choice) == name) ?? throw new ArgumentException(
                $"There is no avatar {kind} called \"{name}\". Choose one of: {string.Join(", ", Array.ConvertAll(choices, nameOf))}.");
    }
}
