package org.oko.compiler.core;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.oko.bpf.BpfObject;
import org.oko.bpf.Program;
import org.oko.bpf.Target;
import org.oko.compiler.core.CompileException.Reason;

class ClangTest {
    private static final String ENTRY = "\nlong entry(void *frame, long length) { return 1; }\n";

    private final Compiler compiler = new Compiler();

    @ParameterizedTest
    @ValueSource(strings = {
        "#include \"FILE\"",
        "#include <../../../../../../../..FILE>",
        "#if !__has_include(\"FILE\")\n#error hidden\n#endif",
        "#pragma GCC dependency \"FILE\"",
        "#line 1 \"FILE\"",
        "asm(\".incbin \\\"FILE\\\"\");",
        "asm(\".InC\" \"\\142in \\\"FILE\\\"\");",
        "asm(\".include \\\"FILE\\\"\");",
        "asm(\".irp x,bin\\n.inc\\\\x \\\"FILE\\\"\\n.endr\");",
        "asm(\"nop:\\n\\t.ascii\\t\\\"a\\\"\\r.incbin \\\"FILE\\\"\");"})
    void aProgramCannotReadAFileOutsideTheHeaders(String attempt, @TempDir Path folder) throws Exception {
        // The file is valid both as C and as assembly, so only the confinement can make these fail.
        Path file = Files.writeString(folder.resolve("private.h"), "/* private words */\n");
        CompileException failure = failure(compiler, attempt.replace("FILE", file.toString()) + ENTRY);
        assertThat(failure.reason()).isEqualTo(Reason.INVALID);
        assertThat(failure).hasMessageNotContaining("private words");
    }

    @Test
    void mentioningAForbiddenDirectiveInACommentIsHarmless() throws Exception {
        assertThat(run(compile("long entry(void *f, long n) { return 7; /* no .incbin */ }").object())).isEqualTo(7);
    }

    @Test
    void namesAndParametersCannotBecomePathsOrOptions() {
        for (CSource source : new CSource[] {CSource.of("../a.c", ENTRY), CSource.of("-o.c", ENTRY),
            new CSource("a.c", ENTRY, Map.of("../b.h", ""), Map.of()),
            new CSource("a.c", ENTRY, Map.of(), Map.of("A", "1\n#error")),
            new CSource("a.c", ENTRY, Map.of(), Map.of("A -o", "1"))}) {
            assertThat(catchThrowableOfType(CompileException.class,
                () -> compiler.compile(source, Map.of(), Target.EXTENDED))).hasMessageContaining("is not a");
        }
    }

    @Test
    void clangIsStoppedAtItsLimits() {
        var tight = new Compiler(new Clang("clang", new Clang.Limits(1, Duration.ofMinutes(2), 1L << 30, 1 << 20)));
        var bomb = new StringBuilder("#define M0 +1\n");
        for (int level = 1; level <= 40; level++) {
            bomb.append("#define M").append(level).append((" M" + (level - 1)).repeat(2)).append('\n');
        }
        assertThat(failure(tight, bomb + "#if 0 M40\n#endif" + ENTRY).reason()).isEqualTo(Reason.LIMIT);
        assertThat(failure(tight, "char big[4 << 20] = { 1 };" + ENTRY).reason()).isEqualTo(Reason.LIMIT);
        assertThat(failure(tight, " ".repeat(CSource.MAX_CHARACTERS) + ENTRY).reason()).isEqualTo(Reason.LIMIT);
    }

    @Test
    void aMissingClangIsNotBlamedOnTheProgram() {
        assertThat(failure(new Compiler(new Clang("no-such-clang", Clang.Limits.DEFAULT)), ENTRY).reason())
            .isEqualTo(Reason.UNAVAILABLE);
    }

    @Test
    void diagnosticsHaveFileLineColumnAndMessage() {
        assertThat(failure(compiler, "long entry(void)\n{\n    return missing;\n}").diagnostics())
            .containsExactly(new Diagnostic("a.c", 3, 12, "error", "use of undeclared identifier 'missing'"));
    }

    @Test
    void aRefusalPointsAtTheSourceLine() {
        CompileException failure = failure(compiler, "long entry(char *frame, long n)\n{\n    return frame[20];\n}");
        assertThat(failure.reason()).isEqualTo(Reason.REFUSED);
        assertThat(failure).hasMessageStartingWith("a.c:3:").hasMessageContaining("instruction 0")
            .hasMessageContaining("Cure");
    }

    @Test
    void anExternHelperIsNamedInTheError() {
        assertThat(failure(compiler, "extern long my_helper(void);\nlong entry(void) { return my_helper(); }"))
            .hasMessageContaining("my_helper");
    }

    @ParameterizedTest
    @EnumSource
    void macrosAndConstantsMakeVariants(Target target) throws Exception {
        var source = new CSource("a.c", """
            #include "oko.h"
            const volatile u32 extra = 5;
            u64 entry(void *frame, u64 length) { oko_printf("hello %d", 1); return BASE + extra; }
            """, Map.of(), Map.of("BASE", "100"));
        byte[] template = compiler.template(source, target).object().elf();
        assertThat(run(compiler.variant(template, Map.of(), target).object())).isEqualTo(105);
        assertThat(run(compiler.variant(template, Map.of("extra", 9L), target).object())).isEqualTo(109);
        assertThat(compiler.template(source, target).object().elf()).as("compiled again").isEqualTo(template);
    }

    @Test
    void sourceFromAnEditorCompilesToTheSameBytes() throws Exception {
        String clean = "#include \"oko.h\"\nu64 entry(void *frame, u64 length)\n{\n    return 1;\n}\n";
        String saved = "\ufeff" + clean.replace("\n", "\r\n").replace("\"oko.h\"", "\u201coko.h\u201d");
        assertThat(compile(saved).object().elf()).isEqualTo(compile(clean).object().elf());
    }

    private Compiled compile(String text) throws CompileException {
        return compiler.compile(CSource.of("a.c", text), Map.of(), Target.EXTENDED);
    }

    private static CompileException failure(Compiler with, String text) {
        return catchThrowableOfType(CompileException.class,
            () -> with.compile(CSource.of("a.c", text), Map.of(), Target.EXTENDED));
    }

    private static long run(BpfObject object) {
        return Program.interpret(object, Program.createMaps(object, () -> 0), () -> 0).run(new byte[60], 0, 60);
    }
}
