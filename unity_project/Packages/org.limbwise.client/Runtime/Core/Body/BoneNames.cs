using System.Text.RegularExpressions;

namespace Limbwise.Body
{
    /// <summary>Recognises bones in a rig that Unity did not import as a Humanoid.</summary>
    public static class BoneNames
    {
        static readonly string[] Phalanges = { "Proximal", "Intermediate", "Distal" };

        /// <summary>The Humanoid name for a Humanoid or Mixamo one, such as "mixamorig:LeftForeArm".</summary>
        public static string Humanoid(string name)
        {
            name = Regex.Replace(name, @"^(.*:|mixamorig\d*_?)", "");
            if (name == "Spine1") return "Chest";
            if (name == "Spine2") return "UpperChest";
            Match match = Regex.Match(name, @"^(Left|Right)(?:Hand([A-Za-z]+)([123])|(\w+))$");
            if (!match.Success) return name;
            string side = match.Groups[1].Value, finger = match.Groups[2].Value;
            if (finger != "") return side + finger.Replace("Pinky", "Little") + Phalanges[match.Groups[3].Value[0] - '1'];
            return side + match.Groups[4].Value switch
            {
                "Arm" => "UpperArm",
                "ForeArm" => "LowerArm",
                "UpLeg" => "UpperLeg",
                "Leg" => "LowerLeg",
                "ToeBase" => "Toes",
                string same => same,
            };
        }
    }
}
