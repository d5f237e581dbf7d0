package org.oko.deployments.library;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.oko.app.Json;
import org.oko.app.Names;
import org.oko.bpf.Target;
import org.oko.deployments.model.StoredProgram;
import org.oko.deployments.model.StoredProgram.Build;
import org.oko.plugin.host.ConfigMistake;
import org.oko.plugin.host.FolderForm;

/** A folder holds what a program is made from. Its objects are made again only when that has changed. */
public record ProgramFolder(Library library) implements FolderForm {
    @Override
    public void toFolder(ObjectNode config) {
        config.path("program").forEach(entry -> setObjects(entry, given(read(entry))));
    }

    @Override
    public void fromFolder(ObjectNode config, JsonNode stored, Consumer<String> warn) {
        List<StoredProgram> known = stored.path("program").valueStream().map(ProgramFolder::read).toList();
        JsonNode entries = config.path("program");
        for (int index = 0; index < entries.size(); index++) {
            StoredProgram wanted = read(entries.get(index));
            String place = "/program/" + index;
            setObjects(entries.get(index), known.stream().filter(old -> isMadeAlike(old, wanted)).findFirst()
                .map(StoredProgram::builds).orElseGet(() -> build(wanted, place)));
        }
    }

    private static StoredProgram read(JsonNode entry) {
        return Json.YANG.read(entry, StoredProgram.class);
    }

    private static void setObjects(JsonNode entry, List<Build> builds) {
        ((ObjectNode) entry).remove("object");
        builds.forEach(build -> ((ObjectNode) entry).withArrayProperty("object").add(Json.YANG.tree(build)));
    }

    private static boolean isCompiled(StoredProgram program) {
        return program.source() != null || !program.signatures().isEmpty();
    }

    /** The objects that the user gave: none of a compiled program, and one that serves both targets only once. */
    private static List<Build> given(StoredProgram program) {
        List<Build> objects = program.builds().stream().filter(build -> build.elf() != null).toList();
        if (isCompiled(program)) {
            return List.of();
        }
        return objects.size() == 2 && Arrays.equals(objects.getFirst().elf(), objects.getLast().elf())
            ? objects.subList(0, 1) : objects;
    }

    private static boolean isMadeAlike(StoredProgram old, StoredProgram wanted) {
        return wanted.equals(new StoredProgram(old.name(), old.version(), wanted.owner(), wanted.description(),
            old.source(), old.signatures(), old.defines(), given(old)));
    }

    private List<Build> build(StoredProgram program, String place) {
        List<Build> objects = program.builds();
        if (isCompiled(program) != objects.isEmpty()) {
            throw new ConfigMistake(place, 0, program + " needs exactly one of 'source', 'signature' and 'object'");
        }
        byte[] elf = objects.size() == 1 && objects.getFirst().target().equals(Names.of(Target.EXTENDED))
            ? objects.getFirst().elf() : null;
        if (elf == null && !objects.isEmpty()) {
            return objects;
        }
        try {
            return library.build(new Library.Load(program.name(), null, null, null, program.source(),
                program.signatures(), elf, program.defines())).builds();
        } catch (IllegalArgumentException e) {
            throw locate(program, place, String.valueOf(e.getMessage()));
        }
    }

    /** The compiler calls the source by the program's name, and counts signatures from 1. */
    private static ConfigMistake locate(StoredProgram program, String place, String message) {
        Matcher inSource = Pattern.compile("(?m)^" + Pattern.quote(program.name())
            + "\\.c:(\\d{1,9})(:\\d+)?: (fatal )?error: (.*)").matcher(message);
        Matcher inSignature = Pattern.compile("^signature (\\d{1,9}),").matcher(message);
        if (inSource.find()) {
            return new ConfigMistake(place + "/source", Integer.parseInt(inSource.group(1)),
                program + ": " + inSource.group(4));
        }
        String part = inSignature.find() ? "/signature/" + (Integer.parseInt(inSignature.group(1)) - 1)
            : program.source() != null ? "/source" : isCompiled(program) ? "/signature" : "/object";
        return new ConfigMistake(place + part, 0, program + ": " + message);
    }
}
