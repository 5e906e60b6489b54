using UnityEngine;
using static Limbwise.Workshop;

namespace Limbwise
{
    /// <summary>The built-in room and prefabs.</summary>
    static class Furniture
    {
        const float WidthM = 7f, HeightM = 3f;

        public static GameObject CalmRoom(Workshop shop)
        {
            Transform room = Child(shop.Root, Wire.Protocol.CalmRoom);
            room.gameObject.layer = Layers.Room;
            Material[] boards = { shop.Paint("#cfb38f", true), shop.Paint("#c8ab86", true), shop.Paint("#d3b896", true) };
            for (int board = 0; board < 28; board++)
                Box(room, boards[board * board / 3 % 3], new Vector3((board - 13.5f) / 4, -0.05f, 0f), 0.25f, 0.1f, WidthM);
            Shape(room, PrimitiveType.Cylinder, shop.Paint("#b3bfb2", true), Vector3.zero, new Vector3(2.5f, 0.008f, 2.5f));
            Box(room, shop.Paint("#f1ede4", true), new Vector3(0f, HeightM + 0.05f, 0f), WidthM, 0.1f, WidthM);
            Material trim = shop.Paint("#f7f4ee", true), sky = shop.Paint("#cfe3f1", true), hills = shop.Paint("#a9c5a8", true);
            for (int turn = 0; turn < 4; turn++)
            {
                bool side = turn % 2 == 1;
                Transform wall = Child(room, "Wall");
                wall.localRotation = Quaternion.Euler(0f, 90f * turn, 0f);
                void Patch(Material paint, float x, float y, float width, float height, float proud) =>
                    Box(wall, paint, new Vector3(x, y, WidthM / 2), width, height, 2 * proud);
                Patch(shop.Paint(side ? "#e2dccf" : "#ece6da", true), 0f, HeightM / 2, WidthM, HeightM, 0.01f);
                Patch(shop.Paint(side ? "#b0bdb2" : "#b9c6bb", true), 0f, 0.42f, WidthM, 0.84f, 0.02f);
                Patch(trim, 0f, 0.86f, WidthM, 0.04f, 0.03f);
                Patch(trim, 0f, 0.05f, WidthM, 0.1f, 0.03f);
                for (float x = -1.25f; turn > 0 && x < 2f; x += 2.5f)
                {
                    Patch(trim, x, 1.75f, 1.7f, 1.5f, 0.02f);
                    Patch(sky, x, 1.95f, 1.56f, 0.96f, 0.03f);
                    Patch(hills, x, 1.27f, 1.56f, 0.4f, 0.03f);
                    Patch(trim, x, 1.75f, 0.04f, 1.5f, 0.04f);
                }
            }
            Light sun = Child(room, "Light for other materials").gameObject.AddComponent<Light>();
            sun.type = LightType.Directional;
            sun.transform.rotation = Quaternion.LookRotation(new Vector3(0.4f, -0.8f, -0.45f));
            return room.gameObject;
        }

        /// <summary>A stool whose top is at y = 1, to be scaled to the patient.</summary>
        public static Transform Stool(Workshop shop)
        {
            Transform stool = Child(shop.Root, "Stool");
            Box(stool, shop.Paint("#8fa39a"), new Vector3(0f, 0.945f, 0f), 0.42f, 0.11f, 0.38f);
            Material wood = shop.Paint("#b99468");
            for (int leg = 0; leg < 4; leg++)
                Box(stool, wood, new Vector3(0.3f * (leg % 2) - 0.15f, 0.45f, 0.3f * (leg / 2) - 0.15f), 0.03f, 0.9f, 0.03f);
            return stool;
        }

        /// <summary>An inactive original. A prefab with no shape of its own here is a box.</summary>
        public static GameObject Prefab(Workshop shop, string name, Vector3 size)
        {
            Transform prefab = Child(shop.Root, name);
            prefab.gameObject.SetActive(false);
            Material paint = shop.Paint(name switch { "ball" => "#e2803c", "cube" => "#4f8fc0", "table" => "#b99468", _ => "#f7f4ee" });
            if (name != "cup")
            {
                Shape(prefab, name == "ball" ? PrimitiveType.Sphere : PrimitiveType.Cube, paint, Vector3.zero, size);
                return prefab.gameObject;
            }
            Shape(prefab, PrimitiveType.Cylinder, paint, new Vector3(0f, 0.003f - size.y / 2, 0f), new Vector3(size.x, 0.006f, size.z));
            for (int stave = 0; stave < 16; stave++)
            {
                Quaternion turn = Quaternion.Euler(0f, 22.5f * stave, 0f);
                Box(prefab, paint, turn * new Vector3(0f, 0f, size.z / 2 - 0.002f), size.x / 5, size.y, 0.004f).localRotation = turn;
            }
            return prefab.gameObject;
        }

        static Transform Box(Transform parent, Material paint, Vector3 centre, float x, float y, float z) =>
            Shape(parent, PrimitiveType.Cube, paint, centre, new Vector3(x, y, z));
    }
}
