package org.oko.compiler.core;

import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.oko.compiler.core.CompileException.Reason;

/**
 * Stands between clang's code generator and its assembler. The assembler reads the real file system, so what it gets
 * must not contain a directive that opens a file, nor one that could spell such a directive out of parts. DWARF is
 * dropped on the way, because only BTF is used and an upstream object has to fit one message.
 */
final class AssemblyFilter {
    private static final Pattern FORBIDDEN =
        Pattern.compile("\\.(incbin|include|macro|altmacro|irpc?|rept?)(?![A-Za-z0-9_])", Pattern.CASE_INSENSITIVE);
    private static final Pattern SOURCE_FILE = Pattern.compile("\t\\.file\t\\d+ (?:\"([^\"]*)\" )?\"([^\"]*)\"");

    private AssemblyFilter() {
    }

    static String filter(String assembly, Set<String> files) throws CompileException {
        var kept = new StringBuilder();
        boolean inDwarf = false;
        for (String line : assembly.split("\n")) {
            if (line.startsWith("\t.section\t") || line.equals("\t.text") || line.equals("\t.data")) {
                inDwarf = line.startsWith("\t.section\t.debug_");
            }
            if (line.startsWith("\t.file\t")) {
                checkFile(line, files);
            } else if (!inDwarf && !line.startsWith("\t.loc\t") && !line.startsWith("\t.cfi_")) {
                kept.append(disarm(line)).append('\n');
            }
        }
        return kept.toString();
    }

    /** BTF quotes source lines from the file that {@code #line} names, so that must be one of the program's. */
    private static void checkFile(String line, Set<String> files) throws CompileException {
        Matcher file = SOURCE_FILE.matcher(line);
        if (!file.lookingAt()) {
            return;
        }
        String folder = file.group(1) == null || file.group(1).matches("[./]*") ? "" : file.group(1) + "/";
        if (!files.contains((folder + file.group(2)).replaceFirst("^(\\./)+", ""))) {
            throw new CompileException(Reason.INVALID, "#line may name only the program's own files");
        }
    }

    private static String disarm(String line) throws CompileException {
        Matcher directive = FORBIDDEN.matcher(line);
        if (!directive.find()) {
            return line;
        }
        if (line.startsWith("\t.ascii\t") || line.startsWith("\t.asciz\t")) {
            // Inside a string the escape means the same; anywhere else it is no longer a directive.
            return directive.replaceAll("\\\\056$1");
        }
        throw new CompileException(Reason.INVALID, "the assembler directive " + directive.group()
            + " is not allowed: a program cannot read files or define assembler macros");
    }
}
