package org.oko.bpf;

/** A Jazzer target: any bytes get a verdict or a clear error, and what is read can be written and read again. */
public final class ElfFuzzer {
    private ElfFuzzer() {
    }

    public static void fuzzerTestOneInput(byte[] input) {
        Verifier.verify(input, Target.UPSTREAM).text();
        BpfObject object;
        try {
            object = BpfObject.parse(input);
        } catch (BpfException e) {
            return;
        }
        Disassembler.disassemble(object);
        object.constants();
        if (Verifier.verify(object).accepted()) {
            BpfObject again = BpfObject.parse(object.compact().elf());
            if (again.code().size() != object.code().size() || !Verifier.verify(again).accepted()) {
                throw new AssertionError("writing and reading changed the program");
            }
        }
    }
}
