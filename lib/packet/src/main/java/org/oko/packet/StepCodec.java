package org.oko.packet;

import java.util.Arrays;

/**
 * The bytes of a {@link PrefixTable}, as docs/protocol.md gives them. They are stored, so they must stay readable.
 *
 * <pre>
 * table:  u8 format (1) | be32 IPv4 steps | be32 IPv6 steps | the steps
 * step:   4 bits: leading bytes that its address shares with the last | 4 bits: bytes that follow, less one
 *         | those bytes (the rest are zero) | the number, as LEB128
 * </pre>
 */
final class StepCodec {
    private static final int FORMAT = 1;
    private static final int HEADER = 9;
    private static final int SHORTEST_STEP = 3;
    private static final int LONGEST_STEP = 1 + 16 + 5;

    private byte[] bytes;
    private int at = HEADER;

    private StepCodec(byte[] bytes) {
        this.bytes = bytes;
    }

    static byte[] write(Steps v4, Steps v6) {
        StepCodec out = new StepCodec(new byte[HEADER + 4 * v4.count() + 8 * v6.count()]);
        out.bytes[0] = FORMAT;
        Bytes.put32(out.bytes, 1, v4.count());
        Bytes.put32(out.bytes, 5, v6.count());
        out.write(v4);
        out.write(v6);
        return Arrays.copyOf(out.bytes, out.at);
    }

    static PrefixTable read(byte[] bytes) {
        require(bytes.length >= HEADER && bytes[0] == FORMAT, "they do not start with format " + FORMAT);
        long v4 = Bytes.u32(bytes, 1);
        long v6 = Bytes.u32(bytes, 5);
        require(v4 + v6 <= (bytes.length - HEADER) / SHORTEST_STEP, "they are cut short");
        StepCodec in = new StepCodec(bytes);
        PrefixTable table = new PrefixTable(in.read(Steps.V4_WIDTH, (int) v4), in.read(Steps.V6_WIDTH, (int) v6));
        require(in.at == bytes.length, "they go on after the last step");
        return table;
    }

    private void write(Steps steps) {
        for (int step = 0; step < steps.words.length; step += steps.width + 1) {
            if (bytes.length - at < LONGEST_STEP) {
                bytes = Arrays.copyOf(bytes, at + at / 2 + LONGEST_STEP);
            }
            writeStep(steps.words, step, steps.width);
        }
    }

    private void writeStep(int[] words, int step, int width) {
        int shared = 0;
        if (step > 0) {
            int word = 0;
            while (words[step + word] == words[step + word - width - 1]) {
                word++;
            }
            shared = 4 * word + Integer.numberOfLeadingZeros(words[step + word] ^ words[step + word - width - 1]) / 8;
        }
        int last = width - 1;
        while (last > 0 && words[step + last] == 0) {
            last--;
        }
        int end = Math.max(shared + 1, 4 * last + 4 - Integer.numberOfTrailingZeros(words[step + last]) / 8);
        bytes[at++] = (byte) (shared << 4 | end - shared - 1);
        for (int index = shared; index < end; index++) {
            bytes[at++] = (byte) (words[step + (index >> 2)] >> shift(index));
        }
        int value = words[step + width];
        for (; value >>> 7 != 0; value >>>= 7) {
            bytes[at++] = (byte) (value | 0x80);
        }
        bytes[at++] = (byte) value;
    }

    private Steps read(int width, int count) {
        int[] words = new int[count * (width + 1)];
        for (int step = 0; step < words.length; step += width + 1) {
            readStep(words, step, width);
        }
        return new Steps(width, words);
    }

    private void readStep(int[] words, int step, int width) {
        int header = next();
        int shared = header >> 4;
        int end = shared + (header & 15) + 1;
        require(end <= 4 * width && (step > 0 || shared == 0), "an address has too many bytes");
        int before = step - width - 1;
        for (int word = 0; 4 * word < shared; word++) {
            words[step + word] = words[before + word] & -1 << 8 * Math.max(0, 4 * word + 4 - shared);
        }
        for (int index = shared; index < end; index++) {
            words[step + (index >> 2)] |= next() << shift(index);
        }
        long value = 0;
        int shift = 0;
        int part;
        do {
            part = next();
            value |= (long) (part & 0x7f) << shift;
            require(shift < Integer.SIZE && value >>> Integer.SIZE == 0, "a number has more than 32 bits");
            shift += 7;
        } while (part >= 0x80);
        words[step + width] = (int) value;
        require(step == 0 ? value != 0 : (int) value != words[step - 1], "a step changes nothing");
        require(step == 0 || Steps.compare(words, before, words, step, width) < 0, "the addresses do not ascend");
    }

    private int next() {
        require(at < bytes.length, "they are cut short");
        return bytes[at++] & 0xff;
    }

    private static int shift(int index) {
        return 24 - 8 * (index & 3);
    }

    private static void require(boolean condition, String otherwise) {
        if (!condition) {
            throw new IllegalArgumentException("The bytes are no table of prefixes: " + otherwise);
        }
    }
}
