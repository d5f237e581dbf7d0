package org.oko.packet;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.PushbackInputStream;
import java.util.Optional;

/** A compressed capture's bytes. Whatever the library says, damage is a format error and a cut is an early end. */
final class Unpacked extends InputStream {
    /** A library that meets the end of a cut file drops what it had unpacked in that call. */
    private static final int STEP = 4096;

    private final Compression compression;
    private final Packed packed;
    private final InputStream plain;

    private static final class Packed extends PushbackInputStream {
        private boolean exhausted;

        Packed(InputStream source) {
            super(source, Compression.LONGEST_MAGIC);
        }

        @Override
        public int read(byte[] bytes, int offset, int length) throws IOException {
            int count = super.read(bytes, offset, length);
            exhausted = count < 0;
            return count;
        }

        // GZIPInputStream asks this to find further members, and a pipe may say 0 or fail.
        @Override
        public int available() {
            return 1;
        }
    }

    private Unpacked(Compression compression, Packed packed) throws CaptureFormatException {
        this.compression = compression;
        this.packed = packed;
        try {
            plain = compression.open(packed);
        } catch (CaptureFormatException e) {
            throw e;
        } catch (IOException e) {
            throw new CaptureFormatException("the " + compression.label() + " data is damaged or cut off at its start",
                e);
        }
    }

    /** The source as it is, unless it is compressed. */
    static InputStream of(InputStream source) throws IOException {
        Packed packed = new Packed(source);
        byte[] start = packed.readNBytes(Compression.LONGEST_MAGIC);
        packed.unread(start);
        Optional<Compression> compression = Compression.of(start);
        return compression.isPresent() ? new Unpacked(compression.get(), packed) : packed;
    }

    @Override
    public int read() throws IOException {
        byte[] one = new byte[1];
        return readNBytes(one, 0, 1) == 1 ? one[0] & 0xff : -1;
    }

    @Override
    public int read(byte[] bytes, int offset, int length) throws IOException {
        try {
            return plain.read(bytes, offset, Math.min(length, STEP));
        } catch (EOFException e) {
            throw e;
        } catch (IOException | IllegalArgumentException | IndexOutOfBoundsException e) {
            if (packed.exhausted) {
                throw new EOFException(e.getMessage());
            }
            throw new CaptureFormatException("the " + compression.label() + " data is damaged: " + e.getMessage(), e);
        }
    }

    @Override
    public void close() throws IOException {
        plain.close();
    }
}
