namespace Limbwise
{
    /// <summary>The three layers that the package keeps for itself.</summary>
    public static class Layers
    {
        /// <summary>Seen by the patient and not in mirrors.</summary>
        public const int Inside = 28;

        /// <summary>Seen in mirrors and not by the patient, as their own head is.</summary>
        public const int Outside = 29;

        /// <summary>The calm room, which stays when all else is stilled.</summary>
        public const int Room = 30;
    }
}
