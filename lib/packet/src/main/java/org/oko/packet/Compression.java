package org.oko.packet;

import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Locale;
import java.util.Optional;
import java.util.zip.GZIPInputStream;
import org.apache.commons.compress.compressors.bzip2.BZip2CompressorInputStream;
import org.apache.commons.compress.compressors.lz4.FramedLZ4CompressorInputStream;
import org.tukaani.xz.XZInputStream;

/** The compressions that a capture may come in, told by its first bytes and never by its name. */
public enum Compression {
    GZIP("1f8b"), ZSTD("28b52ffd"), LZ4("04224d18"), XZ("fd377a585a00"), BZIP2("425a68");

    static final int LONGEST_MAGIC = 6;

    /** A file names the memory that it needs. 128 MiB is what zstd allows unasked, and twice the need of xz -9. */
    private static final int MEMORY_BITS = 27;
    private static final int BUFFER = 1 << 16;

    private final byte[] magic;

    Compression(String magic) {
        this.magic = HexFormat.of().parseHex(magic);
    }

    /** That of a file which starts with these bytes. */
    public static Optional<Compression> of(byte[] start) {
        for (Compression known : values()) {
            int length = known.magic.length;
            if (start.length >= length && Arrays.equals(start, 0, length, known.magic, 0, length)) {
                return Optional.of(known);
            }
        }
        // pzstd starts with a frame that is to be skipped.
        return start.length >= 4 && (Bytes.i32(start, 0) & 0xf0ffffff) == 0x502a4d18 ? Optional.of(ZSTD)
            : Optional.empty();
    }

    public String label() {
        return name().toLowerCase(Locale.ROOT);
    }

    /** Streams that were joined are read as one. */
    InputStream open(InputStream packed) throws IOException {
        return this == GZIP ? new GZIPInputStream(packed, BUFFER) : Libraries.open(this, packed);
    }

    /** A class of its own, so that the libraries load only for a file that needs them. */
    private static final class Libraries {
        static InputStream open(Compression kind, InputStream packed) throws IOException {
            InputStream buffered = new BufferedInputStream(packed, BUFFER);
            return switch (kind) {
                case LZ4 -> new FramedLZ4CompressorInputStream(buffered, true);
                case XZ -> new XZInputStream(buffered, 1 << MEMORY_BITS - 10);
                case BZIP2 -> new BZip2CompressorInputStream(buffered, true);
                default -> zstd(buffered);
            };
        }

        private static InputStream zstd(InputStream packed) throws IOException {
            try {
                return new ZstdInputStreamNoFinalizer(packed).setLongMax(MEMORY_BITS);
            } catch (LinkageError e) {
                throw new CaptureFormatException("zstd's library cannot be loaded from the folder for temporary "
                    + "files; unpack the capture with 'zstd -d'", e);
            }
        }
    }
}
