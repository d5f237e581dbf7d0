package org.oko.compiler.server;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.oko.compiler.core.CompileException;
import org.oko.compiler.core.Compiler;

/** Runs the sidecar until the process is ended. */
public final class Main {
    private static final String USAGE = "usage: --token-file FILE [--address 127.0.0.1] [--port 8190]";
    private static final int MIN_TOKEN_LENGTH = 16;
    private static final int WARM_UP_ROUNDS = 100;

    private Main() {
    }

    public static void main(String[] arguments) {
        try {
            start(options(arguments));
        } catch (IllegalArgumentException e) {
            System.err.println("oko compiler: " + e.getMessage() + "\n" + USAGE);
            System.exit(2);
        } catch (IOException | Problem | CompileException e) {
            System.err.println("oko compiler: cannot start: " + e);
            System.exit(1);
        }
    }

    private static Map<String, String> options(String[] arguments) {
        var options = new HashMap<>(Map.of("--address", "127.0.0.1", "--port", "8190", "--token-file", ""));
        for (int i = 0; i < arguments.length; i += 2) {
            if (i + 1 == arguments.length || options.replace(arguments[i], arguments[i + 1]) == null) {
                throw new IllegalArgumentException("unknown or incomplete option " + arguments[i]);
            }
        }
        if (options.get("--token-file").isEmpty()) {
            throw new IllegalArgumentException("--token-file is required");
        }
        return options;
    }

    private static void start(Map<String, String> options) throws IOException, Problem, CompileException {
        String token = Files.readString(Path.of(options.get("--token-file"))).replace("\ufeff", "").strip();
        if (token.length() < MIN_TOKEN_LENGTH) {
            throw new IllegalArgumentException("the token must have at least " + MIN_TOKEN_LENGTH + " characters");
        }
        var address = new InetSocketAddress(InetAddress.getByName(options.get("--address")),
            Integer.parseInt(options.get("--port")));
        var compiler = new Compiler();
        warmUp(compiler);
        var sidecar = new Sidecar(address, token, compiler, Sidecar.Capacity.DEFAULT);
        Runtime.getRuntime().addShutdownHook(new Thread(sidecar::close));
        System.out.println("The compiler listens on " + sidecar.url());
    }

    /** The first real request may be for a flood that is under way, so it must not pay for loading classes. */
    private static void warmUp(Compiler compiler) throws Problem, CompileException {
        for (int round = 0; round < WARM_UP_ROUNDS; round++) {
            for (String target : List.of("extended", "upstream")) {
                String request = "{\"target\":\"" + target + "\",\"signatures\":[\"4:64-:0:0:*,0:::0\",{\"signature\":"
                    + "\"*:64:0:*:mss*20,7:mss,sok,ts,nop,ws:df,id+:0\",\"limit_per_second\":" + round + "}]}";
                Json.bytes(Job.signatures(request.getBytes(StandardCharsets.UTF_8)).work().run(compiler));
            }
        }
    }
}
