package org.oko.bpf;

/** Prints instructions in the notation of LLVM and Linux. */
public final class Disassembler {
    private Disassembler() {
    }

    /** The maps, then the numbered instructions under their source lines. */
    public static String disassemble(BpfObject object) {
        StringBuilder text = new StringBuilder();
        for (MapDef map : object.maps()) {
            text.append("; map %s: %s, key %d, value %d, %d entries\n".formatted(map.name(), map.type().label(),
                map.keySize(), map.valueSize(), map.maxEntries()));
        }
        String shown = "";
        for (int pc = 0; pc < object.code().size(); pc += object.code().get(pc).slots()) {
            String source = object.sourceOf(pc)
                .map(line -> "; " + line.file() + ":" + line.line() + ": " + line.text().strip() + "\n").orElse("");
            if (!source.equals(shown)) {
                text.append(source);
                shown = source;
            }
            text.append("%5d: %s\n".formatted(pc, instruction(object, pc)));
        }
        return text.toString();
    }

    public static String instruction(BpfObject object, int pc) {
        return InsnText.instruction(object, pc);
    }
}
