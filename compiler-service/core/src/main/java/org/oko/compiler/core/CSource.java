package org.oko.compiler.core;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.oko.compiler.core.CompileException.Reason;

/**
 * A C program with all that clang may see of it.
 *
 * @param name the file name that diagnostics use
 * @param headers the program's own headers by file name
 * @param defines macros, as {@code -D} sets them
 */
public record CSource(String name, String text, Map<String, String> headers, Map<String, String> defines) {
    public static final int MAX_CHARACTERS = 512 * 1024;
    public static final int MAX_HEADERS = 32;
    public static final int MAX_DEFINES = 64;

    private static final Pattern FILE_NAME = Pattern.compile("[A-Za-z0-9_][A-Za-z0-9_.+-]{0,99}");
    private static final Pattern MACRO_NAME = Pattern.compile("[A-Za-z_][A-Za-z0-9_]{0,99}");
    private static final Pattern MACRO_VALUE = Pattern.compile("[ -~&&[^\\\\]]{0,1000}");
    private static final Pattern INCLUDE = Pattern.compile("#[ \\t]*include[ \\t]*\"(" + FILE_NAME + ")\"");

    public CSource {
        text = clean(text);
        var cleaned = new TreeMap<>(headers);
        cleaned.replaceAll((file, content) -> clean(content));
        headers = Collections.unmodifiableMap(cleaned);
        defines = Collections.unmodifiableMap(new TreeMap<>(defines));
    }

    public static CSource of(String name, String text) {
        return new CSource(name, text, Map.of(), Map.of());
    }

    /** Reads a file, and the {@code .h} files in the same folder that it includes. */
    public static CSource read(Path file, Map<String, String> defines) throws IOException, CompileException {
        String text = readText(file);
        var headers = new TreeMap<String, String>();
        var unscanned = new ArrayDeque<>(List.of(text));
        while (!unscanned.isEmpty() && headers.size() <= MAX_HEADERS) {
            Matcher include = INCLUDE.matcher(unscanned.pop());
            while (include.find()) {
                String header = include.group(1);
                Path path = file.resolveSibling(header);
                if (header.endsWith(".h") && !headers.containsKey(header) && Files.isRegularFile(path)) {
                    headers.put(header, readText(path));
                    unscanned.push(headers.get(header));
                }
            }
        }
        String name = String.valueOf(file.getFileName()).replaceAll("[^A-Za-z0-9_.+-]|^[.+-]", "_");
        return new CSource(name, text, headers, defines);
    }

    private static String readText(Path file) throws IOException, CompileException {
        try (var in = Files.newInputStream(file)) {
            byte[] bytes = in.readNBytes(MAX_CHARACTERS + 1);
            if (bytes.length > MAX_CHARACTERS) {
                throw new CompileException(Reason.LIMIT, file + " is larger than " + MAX_CHARACTERS + " bytes");
            }
            boolean wide = bytes.length >= 2 && (bytes[0] == -1 && bytes[1] == -2 || bytes[0] == -2 && bytes[1] == -1);
            return new String(bytes, wide ? StandardCharsets.UTF_16 : StandardCharsets.UTF_8);
        }
    }

    /** Undoes what editors and web pages do to source text. */
    private static String clean(String text) {
        return text.replace("\uFEFF", "").replace("\r\n", "\n").replace('\r', '\n').replace('\u00A0', ' ')
            .replace('\u201C', '"').replace('\u201D', '"').replace('\u2018', '\'').replace('\u2019', '\'');
    }

    /** Refuses names that could reach outside the work folder or be taken for an option, and oversized input. */
    void check() throws CompileException {
        if (text.length() + headers.values().stream().mapToLong(String::length).sum() > MAX_CHARACTERS
                || headers.size() > MAX_HEADERS || defines.size() > MAX_DEFINES) {
            throw new CompileException(Reason.LIMIT, "a program may have at most " + MAX_CHARACTERS + " characters, "
                + MAX_HEADERS + " headers and " + MAX_DEFINES + " parameters");
        }
        require(FILE_NAME, name, "is not a plain file name");
        for (String header : headers.keySet()) {
            require(FILE_NAME, header, "is not a plain file name");
        }
        for (var define : defines.entrySet()) {
            require(MACRO_NAME, define.getKey(), "is not a macro name");
            require(MACRO_VALUE, define.getValue(),
                "is not a macro value: use one line of at most 1000 ASCII characters without a backslash");
        }
    }

    private static void require(Pattern form, String value, String complaint) throws CompileException {
        if (!form.matcher(value).matches()) {
            throw new CompileException(Reason.INVALID,
                "'" + value.substring(0, Math.min(value.length(), 100)) + "' " + complaint);
        }
    }
}
