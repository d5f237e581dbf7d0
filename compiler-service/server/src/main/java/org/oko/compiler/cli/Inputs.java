package org.oko.compiler.cli;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import java.util.function.Consumer;
import org.oko.bpf.BpfObject;
import org.oko.cli.BadInputException;
import org.oko.cli.FailedException;
import org.oko.cli.Output;
import org.oko.compiler.core.CompileException;
import org.oko.p0f.Database;
import org.oko.p0f.Signature;
import org.oko.p0f.SignatureException;
import org.oko.packet.CaptureFormatException;
import org.oko.packet.CaptureReader;
import org.oko.packet.mend.MendedCapture;
import org.oko.packet.mend.Mending;
import org.oko.packet.mend.Reason;

/** Reads what the commands are given, and turns each fault in it into the right exit status. */
final class Inputs {
    private static final int PROGRESS_FRAMES = 5_000_000;

    private Inputs() {
    }

    static Signature signature(String text) {
        try {
            return Signature.parse(text);
        } catch (SignatureException e) {
            String pointer = text.length() > 300 ? ""
                : "\n  " + text.replaceAll("\\p{C}", " ") + "\n  " + " ".repeat(e.column() - 1) + "^";
            throw new BadInputException("bad signature: " + e.getMessage() + pointer);
        }
    }

    static Path file(Path path) {
        if (Files.isDirectory(path)) {
            throw new BadInputException(path + " is a folder, not a file");
        }
        return path;
    }

    static byte[] object(Path path) throws IOException {
        try (InputStream in = Files.newInputStream(file(path))) {
            byte[] elf = in.readNBytes(BpfObject.MAX_ELF_SIZE + 1);
            if (elf.length < 4 || elf[0] != 0x7f || elf[1] != 'E' || elf[2] != 'L' || elf[3] != 'F') {
                throw new BadInputException(path + " is not an ELF object");
            }
            return elf;
        }
    }

    static Database database(Path path) {
        try {
            return Database.read(path);
        } catch (IOException e) {
            throw new BadInputException(Files.exists(path) ? e.getMessage() : "no such file: " + path);
        }
    }

    /** Every frame in the file's order, out of its tunnels. A header that is cut would give a false signature. */
    static void eachFrame(Path capture, Output output, Consumer<MendedCapture> action) throws IOException {
        try (CaptureReader reader = CaptureReader.open(file(capture))) {
            MendedCapture frames = new MendedCapture(reader, Set.of(Mending.TUNNELS));
            while (frames.next()) {
                if (frames.isTcpHeaderCut()) {
                    frames.skip(Reason.CUT_SHORT);
                } else {
                    action.accept(frames);
                }
                if (frames.number() % PROGRESS_FRAMES == 0) {
                    output.progress(frames.number() + " frames read");
                }
            }
            frames.notes().lines(output.json()).forEach(output::progress);
        } catch (CaptureFormatException e) {
            throw new BadInputException(capture + ": " + e.getMessage());
        }
    }

    static RuntimeException failure(CompileException cause) {
        return cause.reason() == CompileException.Reason.INVALID ? new BadInputException(cause.getMessage())
            : new FailedException(cause.getMessage());
    }
}
