package org.oko.compiler.server;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.oko.bpf.BpfObject;
import org.oko.bpf.Target;
import org.oko.bpf.Verdict;
import org.oko.bpf.Verifier;
import org.oko.compiler.core.CSource;
import org.oko.compiler.core.CompileException;
import org.oko.compiler.core.Compiled;
import org.oko.compiler.core.Compiler;
import org.oko.compiler.core.Compiler.Backend;
import org.oko.compiler.core.Diagnostic;
import org.oko.compiler.core.SignatureSet;
import org.oko.p0f.Signature;
import org.oko.p0f.SignatureException;

/**
 * A checked request.
 *
 * @param key the hash of all that the answer depends on
 * @param slow whether it runs clang, or verifies an object from elsewhere
 */
record Job(String key, boolean slow, Work work) {
    /** Computes the body of the answer. */
    @FunctionalInterface
    interface Work {
        JsonNode run(Compiler compiler) throws CompileException;
    }

    static Job signatures(byte[] body) throws Problem {
        Json request = Json.parse(body, "signatures", "syn_ack", "target", "backend");
        Target target = request.choice("target", Target.EXTENDED);
        Backend backend = request.choice("backend", Backend.DIRECT);
        JsonNode entries = request.array("signatures");
        try {
            List<SignatureSet.Rule> rules = new ArrayList<>();
            for (JsonNode entry : entries) {
                rules.add(rule(entry, rules.size() + 1));
            }
            var set = new SignatureSet(rules, request.flag("syn_ack"));
            return new Job(key("signatures", set.toString(), target, backend), backend == Backend.CLANG,
                compiler -> answer(compiler.compile(set, target, backend)));
        } catch (IllegalArgumentException e) {
            throw new Problem(Problem.Kind.LIMIT, e.getMessage());
        }
    }

    private static SignatureSet.Rule rule(JsonNode entry, int number) throws Problem {
        try {
            if (entry.isTextual()) {
                return new SignatureSet.Rule(Signature.parse(entry.textValue()), 0);
            }
            var fields = new Json(entry, "signature", "limit_per_second");
            return new SignatureSet.Rule(Signature.parse(fields.text("signature")), fields.integer("limit_per_second"));
        } catch (SignatureException e) {
            throw new Problem(Problem.Kind.INVALID, "signature " + number + ", " + e.getMessage(), List.of(
                new Diagnostic("signatures", number, e.column(), "error", "field " + e.field() + ": " + e.problem())));
        }
    }

    static Job program(byte[] body) throws Problem {
        Json request = Json.parse(body, "name", "source", "headers", "defines", "constants", "template", "target");
        var source = new CSource(request.text("name", "program.c"), request.text("source"), request.texts("headers"),
            request.texts("defines"));
        Map<String, Long> constants = request.numbers("constants");
        Target target = request.choice("target", Target.EXTENDED);
        boolean template = request.flag("template");
        Json.require(!template || constants.isEmpty(), "a template takes no constants; set them in a variant");
        return new Job(
            key("program", source.name(), source.text(), source.headers(), source.defines(), constants, template,
                target), true,
            compiler -> answer(template ? compiler.template(source, target)
                : compiler.compile(source, constants, target)));
    }

    static Job variant(byte[] body) throws Problem {
        Json request = Json.parse(body, "elf", "constants", "target");
        byte[] elf = request.base64("elf");
        Map<String, Long> constants = request.numbers("constants");
        Target target = request.choice("target", Target.EXTENDED);
        return new Job(key("variant", elf, constants, target), true,
            compiler -> answer(compiler.variant(elf, constants, target)));
    }

    static Job verdict(byte[] body) throws Problem {
        Json request = Json.parse(body, "elf", "target");
        byte[] elf = request.base64("elf");
        Target target = request.choice("target", Target.EXTENDED);
        return new Job(key("verdict", elf, target), true, compiler -> {
            Verdict verdict = Verifier.verify(elf, target);
            return Json.object().put("accepted", verdict.accepted())
                .set("diagnostics", Json.diagnostics(Compiler.diagnostics(verdict)));
        });
    }

    private static JsonNode answer(Compiled compiled) {
        byte[] elf = compiled.object().elf();
        return Json.object().put("sha256", BpfObject.hash(elf)).put("instructions", compiled.object().code().size())
            .put("elf", elf).set("warnings", Json.diagnostics(compiled.warnings()));
    }

    /** Through JSON, so that no two different inputs run together into the same text. */
    private static String key(Object... parts) {
        return BpfObject.hash(Json.bytes(parts));
    }
}
