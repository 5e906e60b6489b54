using System;

namespace NUnit.Framework
{
    public sealed class TestAttribute : Attribute { }

    public static class Assert
    {
        public static void IsTrue(bool condition) => AreEqual(true, condition);

        public static void AreEqual(object expected, object actual)
        {
            if (!Equals(expected, actual)) throw new Exception($"Expected {expected}, and got {actual}.");
        }

        public static void AreEqual(double expected, double actual, double delta)
        {
            if (!(Math.Abs(expected - actual) <= delta)) throw new Exception($"Expected {expected}, and got {actual}.");
        }
    }
}
