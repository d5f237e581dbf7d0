package org.oko.firewall.cli;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.oko.cli.BadInputException;
import org.oko.cli.Output;
import org.oko.firewall.core.OfflineFirewall;
import org.oko.firewall.core.Replay;
import org.oko.firewall.core.policy.Policy;
import org.oko.firewall.core.policy.PolicyDocument;
import org.oko.firewall.core.policy.Shadows;
import org.oko.packet.CaptureFormatException;
import org.oko.packet.CaptureReader;
import org.oko.packet.PrefixSet;
import org.oko.packet.list.AddressList;
import org.oko.packet.mend.MendedCapture;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Tries a policy on a capture, with the rules and programs that a switch would get. */
@Command(name = "firewall-replay", description = "Try a firewall policy on a capture, and give each frame's verdict.")
public final class FirewallReplayCommand implements Callable<Integer> {
    private static final long FRAMES_A_PROGRESS_LINE = 1_000_000;

    @Parameters(index = "0", paramLabel = "POLICY.json", description = "The policy, as RESTCONF takes it.")
    private Path policyFile;

    @Parameters(index = "1", paramLabel = "CAPTURE", description = "A pcap or pcapng file, compressed or not.")
    private Path captureFile;

    @Option(names = "--ingress-port", paramLabel = "N", description = "The port that all frames enter by (default 1).")
    private int ingressPort = 1;

    @Option(names = "--set", paramLabel = "NAME=FILE", description = "A list of addresses for a shared set that the "
        + "policy names. Repeat it for each.")
    private List<String> setFiles = new ArrayList<>();

    @Option(names = "--mirrored", description = "A mirror made the capture: look inside tunnels, and skip copies.")
    private boolean mirrored;

    @Mixin
    private Output output;

    private long now;
    private long frames;
    private long allowed;

    @Override
    public Integer call() {
        if (ingressPort < 1) {
            throw new BadInputException("--ingress-port counts from 1, so it cannot be " + ingressPort);
        }
        Policy policy = withSets(readPolicy());
        policy.warnings().forEach(warning -> output.progress("warning: " + warning.text()));
        for (Shadows.Shadow shadow : Shadows.in(policy)) {
            output.progress("warning: rule '" + shadow.name() + "' never decides: " + (shadow.shadowedBy().isEmpty()
                ? "it matches no packet" : "it is shadowed by " + String.join(", ", shadow.shadowedBy())));
        }
        try (CaptureReader capture = CaptureReader.open(captureFile)) {
            replay(new OfflineFirewall(policy, () -> now), MendedCapture.forSwitch(capture, mirrored));
        } catch (IOException e) {
            throw unreadable(captureFile, e);
        }
        return 0;
    }

    private Policy readPolicy() {
        try (InputStream in = Files.newInputStream(policyFile)) {
            PolicyDocument.requireSize(Files.size(policyFile));
            return PolicyDocument.parse(in.readNBytes(PolicyDocument.MAX_BYTES + 1)).policy();
        } catch (IOException e) {
            throw unreadable(policyFile, e);
        } catch (IllegalArgumentException e) {
            throw new BadInputException(policyFile + ": " + e.getMessage());
        }
    }

    private Policy withSets(Policy policy) {
        Map<String, PrefixSet> sets = new HashMap<>();
        for (String given : setFiles) {
            String[] parts = given.split("=", 2);
            if (parts.length < 2 || parts[1].isEmpty() || sets.containsKey(parts[0])) {
                throw new BadInputException("--set takes NAME=FILE, once for each name, unlike '" + given + "'");
            }
            if (policy.sharedSets().stream().noneMatch(set -> set.name().equals(parts[0]))) {
                output.progress("warning: the policy names no shared set '" + parts[0] + "'");
            }
            sets.put(parts[0], readList(Path.of(parts[1])));
        }
        return policy.withShared(set -> Optional.ofNullable(sets.get(set.name())).orElseThrow(() ->
            new BadInputException(policyFile + " names " + set + ": give it with --set " + set.name() + "=FILE")));
    }

    private PrefixSet readList(Path file) {
        try (InputStream in = Files.newInputStream(file)) {
            AddressList list = AddressList.read(in);
            list.warnings().forEach(warning -> output.progress("warning: " + file + ": " + warning));
            return list.prefixes();
        } catch (IOException e) {
            throw unreadable(file, e);
        } catch (IllegalArgumentException e) {
            throw new BadInputException(file + ": " + e.getMessage());
        }
    }

    private void replay(OfflineFirewall firewall, MendedCapture capture) throws IOException {
        Replay replay = new Replay(firewall, () -> now, this::report);
        try {
            while (capture.next()) {
                // To the tracker, 0 means never.
                now = Math.max(1, capture.timeNanos());
                replay.judge(capture.number(), ingressPort, capture.buffer(), 0, capture.length());
            }
        } finally {
            replay.finish();
            capture.notes().lines(output.json()).forEach(output::progress);
        }
        output.text(frames + " frames: " + allowed + " allowed, " + (frames - allowed) + " denied");
    }

    private void report(OfflineFirewall.Verdict verdict, long frame) {
        print(frame, verdict.allowed() ? "allow" : "deny", verdict.reason());
        allowed += verdict.allowed() ? 1 : 0;
        if (++frames % FRAMES_A_PROGRESS_LINE == 0) {
            output.progress(frames + " frames");
        }
    }

    /** Names hold no control characters, so two escapes make the JSON, and the command need not start a mapper. */
    private void print(long frame, String verdict, String reason) {
        output.line(output.json()
            ? "{\"frame\":" + frame + ",\"verdict\":\"" + verdict + "\",\"reason\":\""
                + reason.replace("\\", "\\\\").replace("\"", "\\\"") + "\"}"
            : frame + "\t" + verdict + "\t" + reason);
    }

    private static BadInputException unreadable(Path file, IOException cause) {
        return new BadInputException(file + ": " + switch (cause) {
            case NoSuchFileException e -> "no such file";
            case CaptureFormatException e -> e.getMessage();
            default -> "cannot be read: " + cause.getMessage();
        });
    }
}
