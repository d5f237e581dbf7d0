package org.oko.bpf;

import java.io.Serializable;

/** Where in the C source an instruction comes from. The text is empty when the object does not have it. */
public record SourceLine(String file, int line, int column, String text) implements Serializable {
}
