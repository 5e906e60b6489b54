using System;
using System.Buffers.Binary;
using System.Collections.Generic;
using System.Numerics;
using System.Text;

namespace Limbwise.Wire
{
    public interface IMessage
    {
        void Write(Writer writer);
    }

    /// <summary>Writes msgpack into one buffer that it reuses.</summary>
    public sealed class Writer
    {
        byte[] buffer = new byte[1024];
        int length;

        /// <summary>The message's bytes, good until the next call.</summary>
        public ReadOnlySpan<byte> Encode(IMessage message)
        {
            length = 0;
            message.Write(this);
            return buffer.AsSpan(0, length);
        }

        public Writer Key(string key)
        {
            String(key);
            return this;
        }

        public void Nil() => Code(0xc0);

        public void Bool(bool value) => Code(value ? 0xc3 : 0xc2);

        public void Int(int value)
        {
            if (value >= -32 && value <= 127) Code(value);
            else BinaryPrimitives.WriteInt32BigEndian(Code(0xd2, 4), value);
        }

        public void Double(double value) =>
            BinaryPrimitives.WriteInt64BigEndian(Code(0xcb, 8), BitConverter.DoubleToInt64Bits(value));

        public void String(string value)
        {
            int size = Encoding.UTF8.GetByteCount(value);
            Head(size, 0xa0, 32, 0xdb);
            Encoding.UTF8.GetBytes(value, 0, value.Length, Reserve(size), length - size);
        }

        public void Bytes(ReadOnlySpan<byte> value)
        {
            Head(value.Length, 0, 0, 0xc6);
            value.CopyTo(Reserve(value.Length).AsSpan(length - value.Length));
        }

        public void Scalar(object value)
        {
            if (value is bool flag) Bool(flag);
            else if (value is string text) String(text);
            else if (value is int whole) Int(whole);
            else Double(Convert.ToDouble(value));
        }

        public void Vector3(Vector3 value)
        {
            Items(3);
            Single(value.X);
            Single(value.Y);
            Single(value.Z);
        }

        public void Quaternion(Quaternion value)
        {
            Items(4);
            Single(value.X);
            Single(value.Y);
            Single(value.Z);
            Single(value.W);
        }

        public void Array<T>(T[] items, Action<Writer, T> write)
        {
            Items(items.Length);
            foreach (T item in items) write(this, item);
        }

        public void Map<T>(Dictionary<string, T> map, Action<Writer, T> write)
        {
            Pairs(map.Count);
            foreach (KeyValuePair<string, T> pair in map) write(Key(pair.Key), pair.Value);
        }

        public void Items(int count) => Head(count, 0x90, 16, 0xdd);

        public void Pairs(int count) => Head(count, 0x80, 16, 0xdf);

        void Single(float value) =>
            BinaryPrimitives.WriteInt32BigEndian(Code(0xca, 4), BitConverter.SingleToInt32Bits(value));

        void Head(int count, int small, int limit, int large)
        {
            if (count < limit) Code(small | count);
            else BinaryPrimitives.WriteInt32BigEndian(Code(large, 4), count);
        }

        /// <summary>Writes a code, and returns room for the bytes that follow it.</summary>
        Span<byte> Code(int code, int following = 0)
        {
            Reserve(1 + following)[length - following - 1] = (byte)code;
            return buffer.AsSpan(length - following, following);
        }

        byte[] Reserve(int count)
        {
            length += count;
            if (length > buffer.Length) System.Array.Resize(ref buffer, 2 * length);
            return buffer;
        }
    }
}
